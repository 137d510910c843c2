"""The manual's examples, run in order in a folder that holds `ski.mp4`.

- A block whose first line is a comment with just a file's name is saved as that file.
- Other `python` blocks are run, in one namespace for each page.
- `sh` blocks are run on the pages in `WALKTHROUGHS`. Elsewhere, their vsum commands must parse.
- `<!-- not run -->` on the line before a block keeps it from being run.
"""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tests.installing import install
from vsum.base.cache import cache_folder
from vsum_tui import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "plugins/example/README.md"]
WALKTHROUGHS = {"plugins.md", "exports.md", "batch.md"}
BLOCK = re.compile(r"^(<!-- not run -->\n)?```(\w*)\n(.*?)^```", re.M | re.S)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def commands(text):
    lines = text.replace("\\\n", " ").splitlines()
    return list(filter(None, (shlex.split(line, comments=True) for line in lines)))


@pytest.fixture
def shell(vsum_command, demo, own_folders, tmp_path, monkeypatch):
    """Run one command, as the reader would, and return what it printed."""
    shutil.copy(demo, tmp_path / "ski.mp4")
    cache_folder().mkdir(parents=True)
    shutil.copy(demo, cache_folder() / "demo.mp4")
    (mpv := own_folders / "config" / "mpv").mkdir(parents=True)
    (mpv / "mpv.conf").write_text("vo=null\naid=no\nuntimed\nload-scripts=no\n")

    def run(program, *arguments):
        if program == "vsum":
            result = vsum_command(*arguments)
            assert result.status == 0, f"vsum {shlex.join(arguments)}: {result.err}"
            return result.out
        if program == "pip":
            return monkeypatch.syspath_prepend(install(arguments[-1], own_folders / "site"))
        if program == "pytest":
            program, arguments = sys.executable, ("-m", "pytest", *arguments)
        if not shutil.which(program):
            return None
        done = subprocess.run(
            [program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@each_page
def test_the_examples_run(page, shell):
    namespace, printed = {"__name__": "__main__"}, []
    for skipped, language, text in BLOCK.findall(page.read_text("utf-8")):
        if language == "toml":
            tomllib.loads(text)
        if skipped:
            continue
        if file := re.match(r"# (\w+\.\w+)\n", text):
            Path(file[1]).write_text(text, "utf-8")
        elif language == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif language == "sh" and page.name in WALKTHROUGHS:
            printed += [shell(*words) or "" for words in commands(text)]
    if page.name == "plugins.md":  # the tutorial's ranker is installed, and does what it says
        assert re.search(r"^warm +vsum-warm 1\.0", "".join(printed), re.M)
        warm, plain = map(
            float, re.findall(r"^ +(-?\d\.\d{3}) .*(?:warm\.py|baseline)$", "".join(printed), re.M)
        )
        assert warm > max(plain, 0.3)


@each_page
def test_commands_use_only_options_that_exist(page):
    for _, language, text in BLOCK.findall(page.read_text("utf-8")):
        for words in commands(text) if language == "sh" else ():
            if words[0] == "vsum" and "--plugin" not in words:  # such a file may add options
                command = cli.load_command(
                    words[1] if words[1:2] and words[1] in cli.COMMANDS else "summarize"
                )
                command.make_context("vsum", [], resilient_parsing=True)  # adds plugins' options
                known = {
                    name for one in command.params for name in (*one.opts, *one.secondary_opts)
                }
                own = re.split(r" [|>&;]", shlex.join(words).replace("'", ""))[0]
                assert set(re.findall(r"(?<= )--?[a-z][\w-]*", own)) <= known | {"-h", "--help"}


@each_page
def test_links_lead_somewhere(page):
    for target, place in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert os.path.lexists(path), target
        if place:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.M)
            assert place in [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings]


def test_the_hook_reference_is_current():
    tool = runpy.run_path(str(ROOT / "docs" / "hook_reference.py"))
    is_current = (ROOT / "docs" / "hooks.md").read_text("utf-8") == tool["reference"]()
    assert is_current, f"docs/hooks.md is stale; run: {tool['COMMAND']}"
