"""Rules that the app's source keeps."""

import ast
import inspect
import re
from pathlib import Path

from textual.app import App
from textual.containers import VerticalScroll
from textual.driver import Driver
from textual.screen import Screen
from textual.widgets import Input

import vsum_tui.app

FILES = sorted(Path(vsum_tui.app.__file__).parent.rglob("*.py"))


def test_one_file_has_every_use_of_textuals_private_names():
    bases = {base for one in (App, Screen, Input, VerticalScroll, Driver) for base in one.__mro__}
    sources = {inspect.getfile(base) for base in bases if base.__module__.startswith("textual")}
    text = "".join(Path(source).read_text("utf-8") for source in sources)
    private = set(re.findall(r"(?:self\.|    def )(_[a-z]\w*)", text))
    found = set()
    for path in FILES:
        text = path.read_text("utf-8")
        # A class with no base cannot clash with Textual's, so its own attributes do not count.
        text = re.sub(r"(?ms)^class \w+:.*?(?=^\S|\Z)", lambda m: m[0].replace("self._", ""), text)
        names = set(re.findall(r"(?:(?<!os)\.|    def )(_[a-z]\w*)", text)) & private
        imports = re.findall(
            r"from textual(?:\.\S+)? import .*\b_\w+|from textual(?:\.\w+)*\._", text
        )
        found |= {(path.name, name) for name in [*names, *imports]}
    assert {one for one in found if one[0] != "textual_internals.py"} == set() != found


def test_no_action_can_wait():
    nodes = (node for path in FILES for node in ast.walk(ast.parse(path.read_text("utf-8"))))
    coroutines = [node.name for node in nodes if isinstance(node, ast.AsyncFunctionDef)]
    assert [name for name in coroutines if name.startswith(("action_", "on_"))] == ["on_event"]
