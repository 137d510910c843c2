"""The order of plugins, wrappers, switching off, and the options that plugins add."""

import subprocess
import sys
from pathlib import Path

import pytest

import vsum
from tests.installing import source_text
from vsum.host.registry import Registry
from vsum.model.settings import Settings

NOTING = """import vsum
@vsum.hookimpl({markers})
def vsum_adjust(monitor): monitor.notice("{name}")
"""
OPTIONS = """
def vsum_options():
    return [
        vsum.Option("max_count", "A number.", 3),
        vsum.Option("loud", "A switch.", False),
        vsum.Option("word", "Words.", ()),
    ]
"""
ECHO = "def vsum_check(options, monitor): monitor.notice(repr(list(options.values())))"


def notices(take, **choices):
    vsum.summarize(take, 4, rankers="baseline", monitor=(monitor := vsum.Monitor()), **choices)
    return monitor.notices


@pytest.mark.parametrize(
    ("markers", "order"),
    [
        (("", "", ""), "zam"),
        (("", "", "tryfirst=True"), "mza"),
        (("trylast=True", "", ""), "amz"),
        (("trylast=True", "tryfirst=True", ""), "amz"),
    ],
)
def test_plugins_run_as_loaded_unless_they_ask_for_a_place(markers, order, take, tmp_path):
    files = [tmp_path / f"{name}.py" for name in "zam"]
    for file, own in zip(files, markers, strict=True):
        file.write_text(NOTING.format(markers=own, name=file.stem))
    assert "".join(notices(take, plugins=files)) == order


def test_a_refiner_whose_name_sorts_first_still_gets_refined_spans(installed, listing):
    plain, hook = listing(), "def vsum_refine(spans, bad): return spans * is_clean(spans, bad)"
    top = "def is_clean(spans, bad): return not any(bad[a:b].any() for a, b in spans)"
    installed("aaa", source_text(hook, top=top))
    assert listing() == plain


def test_a_wrapper_changes_another_plugins_result_and_its_cache_key(listing, tmp_path):
    (path := tmp_path / "flip.py").write_text(
        "import vsum\nVERSION = '1'\n@vsum.hookimpl(wrapper=True)\n"
        "def vsum_rank(): return [-score for score in (yield)]"
    )
    plain, flipped = (
        [one["score"] for one in listing("-t", "100%", *more) if not one["flags"]]
        for more in ((), ("--plugin", path))
    )
    assert flipped == pytest.approx([1 - score for score in plain], abs=1e-3)


def test_a_built_in_plugin_can_be_switched_off(vsum_command, demo, own_folders):
    assert "still" in vsum_command("list", demo).out
    assert "No such option" not in vsum_command("list", demo, "--like", "3").err
    assert "switched off" in vsum_command("plugins", "--disable", "likes").out
    refused = vsum_command("list", demo, "--like", "3", "--disable", "likes")
    assert (refused.status, "'like'" in refused.err) == (2, True)
    assert "no plugin named 'lieks'" in vsum_command("list", demo, "--disable", "lieks").err
    (folder := own_folders / "config" / "vsum").mkdir(parents=True)
    (folder / "config.toml").write_text('disable = ["refine"]')
    assert "rejected: dark" not in vsum_command("list", demo).out


def test_without_any_one_built_in_plugin_a_run_works_or_says_why_not(vsum_command, demo):
    refused = {}
    for name in (name for name, one in Registry(Settings()).loaded.items() if one.is_built_in):
        result = vsum_command(demo, "-qy", "-o", "out.json", "--disable", name)
        if result.status:
            assert (result.status, result.err.count("\n")) == (2, 1), (name, result.err)
            refused[name] = result.err
    assert "cuts needs 'thumbnail'; do not disable movement" in refused["movement"]
    assert "the only segmenter, lasso, is switched off" in refused["lasso"]
    assert "hearing" not in refused


def test_a_plugin_adds_options_to_the_command_line_and_to_python(vsum_command, plugin, take):
    file = plugin("mine.py", OPTIONS, ECHO)
    typed = "--max-count=5", "--loud", "--word", "a,b", "--word", "c"
    expected = "[5, True, ('a,b', 'c')]"
    assert expected in vsum_command("list", take, *typed, "--plugin", file).err
    assert "[3, False, ()]" in vsum_command("list", take, "--plugin", file).err
    assert expected in notices(take, plugins=file, max_count=5, loud=True, word=["a,b", "c"])
    assert "whole number" in vsum_command("list", take, "--plugin", file, "--max-count", "x").err
    assert "--max-count" in vsum_command("batch", "--plugin", file, "--help").out
    assert "No such option" in vsum_command("list", take, "--loud").err
    with pytest.raises(TypeError, match="loud"):
        vsum.summarize(take, loud=True)


def test_help_lists_the_built_in_plugins_options_without_importing_numpy():
    code = "import sys, vsum_tui.cli as c; c.run(['--help']); assert 'numpy' not in sys.modules"
    assert "--like" in subprocess.check_output([sys.executable, "-c", code], text=True)


def test_a_batch_is_redone_when_a_file_that_an_option_names_changes(vsum_command, plugin, take):
    file = plugin(
        "mine.py",
        "def vsum_options(): return [vsum.Option('notes', 'A file.')]",
        "def vsum_check(options): return [Path(options['notes'])]",
        top="from pathlib import Path",
    )
    line = "batch", take, "-o", "out", "--format", "json", "--plugin", file, "--notes", "notes.txt"
    for text, outcome in [("a", "1 written"), (None, "1 skipped"), ("bb", "1 written")]:
        if text:
            Path("notes.txt").write_text(text)
        assert outcome in vsum_command(*line).out


@pytest.mark.parametrize(
    ("body", "message"),
    [("return (yield)", "^none.jpg: is neither"), ("yield from fail()", "^plugin around: no")],
)
def test_a_wrapper_is_blamed_only_for_its_own_failures(body, message, take, tmp_path):
    (path := tmp_path / "around.py").write_text(
        "import vsum\ndef fail(): raise vsum.VsumError('no')\n"
        f"@vsum.hookimpl(wrapper=True)\ndef vsum_check(): {body}"
    )
    with pytest.raises(vsum.VsumError, match=message):
        vsum.summarize(take, plugins=path, like="none.jpg")
