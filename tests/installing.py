"""Installing a package for real, offline, where only one test sees it."""

import shutil
import subprocess
import sys
from importlib.util import find_spec
from textwrap import dedent

import pytest


def install(package, target):
    """Build and install with pip or uv. Put `target` on the path to use it."""
    pytest.importorskip("hatchling")
    if uv := shutil.which("uv"):
        command = [uv, "pip", "install", "--python", sys.executable, "--no-cache"]
    elif find_spec("pip"):
        command = [sys.executable, "-m", "pip", "install", "--no-cache-dir", "--no-compile"]
    else:
        pytest.skip("needs pip or uv")
    offline = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation"]
    subprocess.run([*command, *offline, "--target", target, package], check=True, timeout=300)
    return target


def source_text(*hooks, top=""):
    marked = [f"@vsum.hookimpl\n{dedent(hook).strip()}" for hook in hooks]
    return "\n".join(["import vsum, sys", top, *marked, ""])
