import base64
import io
import random
import re

import numpy as np
import pytest
from PIL import Image
from rich.console import Console
from rich.text import Text
from textual.strip import Strip

from vsum_tui.app.terminal.canvas import Canvas
from vsum_tui.app.terminal.capabilities import Capabilities, from_environment
from vsum_tui.app.terminal.escapes import InputFilter, in_ascii, shortened
from vsum_tui.app.terminal.flow_control import ACK_TIMEOUT, ASSUMED_RATE, FlowControl

NOISE = np.random.default_rng(0).integers(0, 256, (22, 39, 3), np.uint8)


def appearance(output):
    text, console = Text.from_ansi(output.replace("\x1b[m", "\x1b[0m")), Console()
    styles = (text.get_style_at_offset(console, n) for n in range(len(text)))

    def rgb(colour):
        return None if colour is None or colour.is_default else colour.get_truecolor()

    return [
        (
            one,
            bool(s.bold),
            bool(s.reverse),
            rgb(s.bgcolor),
            bool(one != " " or s.reverse) and rgb(s.color),
        )
        for one, s in zip(text.plain, styles, strict=True)
    ]


@pytest.mark.parametrize("seed", range(20))
def test_shortened_output_looks_the_same(seed):
    rng = random.Random(seed)
    options = [
        ["", "", "1", "7"],
        ["39", "31", "92", "38;5;1", "38;2;1;48;7"],
        ["49", "104", "48;2;38;2;1"],
    ]
    pieces = [
        (";".join(filter(None, map(rng.choice, options))), rng.choice(["a", " ", "▀"]))
        for _ in range(40)
    ]
    output = "".join(f"\x1b[{codes}m{text}\x1b[0m" for codes, text in pieces) + "plain"
    assert appearance(shortened(output)) == appearance(output)
    assert len(shortened(output)) < len(output)


def test_ascii_keeps_the_columns():
    assert in_ascii("│● 日é…") == "|* ???."


@pytest.mark.parametrize("seed", range(20))
def test_input_is_the_same_however_the_link_cuts_it(seed):
    data = b"j\x1b[?62;4c\x1b[M \xe3\xa9\x1b[0n\xc3\xa9\xff\x1b_Gi=31;OK\x1b\\\x1b[Ak"
    cuts, incoming = sorted(random.Random(seed).sample(range(1, len(data)), 12)), InputFilter()
    results = [incoming.feed(data[a:b]) for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    assert "".join(text for text, _ in results) == "j\x1b[<0;195;137Mé\x1b[Ak"
    assert [one for _, answers in results for one in answers] == [
        "\x1b[?62;4c",
        "\x1b[0n",
        "\x1b_Gi=31;OK\x1b\\",
    ]


def test_a_lone_escape_is_a_key_once_nothing_follows():
    incoming = InputFilter()
    assert (incoming.feed(b"\x1b"), incoming.feed(b"")) == (("", []), ("\x1b", []))


def test_the_backlog_follows_acknowledgements_or_else_a_slow_links_pace():
    now = 0.0
    link = FlowControl(uses_acks=True, clock=lambda: now)
    assert link.sent(ASSUMED_RATE)
    now = 0.5
    assert link.backlog == ASSUMED_RATE / 2
    link.acknowledged()
    assert link.backlog == 0 and link.sent(9000)
    now += ACK_TIMEOUT / 2
    assert link.backlog == 9000
    now += ACK_TIMEOUT
    assert link.backlog == 0


@pytest.mark.parametrize(("system", "colours"), [("truecolor", 1 << 24), ("256", 256)])
def test_even_noise_fits_its_bytes(system, colours):
    drawing = Canvas(118, 11, Capabilities(colours=colours), 21_000).draw([NOISE] * 3, "abc")
    console = Console(color_system=system)
    assert (
        10_000
        < sum(len(shortened(Strip(line).render(console)).encode()) for line in drawing.lines)
        < 23_000
    )


@pytest.mark.parametrize("shape", [(90, 160), (160, 90), (20, 400)])
def test_a_picture_keeps_its_shape(shape):
    drawing = Canvas(100, 12, Capabilities(), 1e6).draw(
        [np.full((*shape, 3), 200, np.uint8)], ["x"]
    )
    widths = [sum(len(part.text) for part in line if part.style) for line in drawing.lines if line]
    assert widths[0] / len(widths) / 2 == pytest.approx(shape[1] / shape[0], rel=0.1)


def test_a_kitty_picture_is_a_png_in_chunks():
    picture = np.asarray(Image.fromarray(NOISE).resize((390, 220)))
    graphics = Canvas(118, 11, Capabilities("kitty"), 21_000).draw([picture] * 3, "abc").graphics
    chunks = re.findall(r"\x1b_G[^;]*m=(\d);([^\x1b]{1,4096})\x1b\\", graphics)
    assert [more for more, _ in chunks] == ["1"] * (len(chunks) - 1) + ["0"] and len(
        graphics
    ) < 21_500
    png = Image.open(io.BytesIO(base64.b64decode("".join(data for _, data in chunks))))
    assert png.width / png.height == pytest.approx(1160 / 220, rel=0.1)


@pytest.mark.parametrize(
    ("environ", "is_unicode"),
    [
        ({}, True),
        ({"LANG": "C"}, False),
        ({"LANG": "en_GB.utf8"}, True),
        ({"LANG": "C.UTF-8", "LC_ALL": "POSIX"}, False),
    ],
)
def test_the_locale_decides_on_unicode(environ, is_unicode):
    assert from_environment("256", environ).unicode == is_unicode
