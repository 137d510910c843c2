"""Draw review.svg: the real app on the demo, with block characters as shapes."""

import asyncio
import os
import tempfile
from html import escape
from pathlib import Path

from vsum.media import draw_demo
from vsum.model.settings import Request, Settings, WriteSettings
from vsum_tui.app import make_app
from vsum_tui.app.app import AppOptions

COLUMNS, ROWS, WIDTH, HEIGHT = 120, 36, 9, 18
BLOCKS = {"▀": (0, 1 / 2)} | {chr(0x2580 + n): (1 - n / 8, n / 8) for n in range(1, 9)}
"""For each block character, its top and height as shares of the cell."""


def svg(strips):
    shapes, texts = {}, []

    def fill(colour, x, y, width, height):
        path = f"M{x * WIDTH} {y * HEIGHT:g}h{width * WIDTH}v{height * HEIGHT:g}h-{width * WIDTH}z"
        shapes.setdefault(colour, []).append(path)

    for y, strip in enumerate(strips):
        x = 0
        for text, style, _ in strip:
            ink, paper = (
                one.get_truecolor().hex for one in (style.color or style.bgcolor, style.bgcolor)
            )
            letters = [(x + n, one) for n, one in enumerate(text) if one not in (" ", *BLOCKS)]
            if not set(text) & set(BLOCKS):
                fill(paper, x, y, len(text), 1)
            for n, one in enumerate(text if set(text) & set(BLOCKS) else ""):
                top, height = BLOCKS.get(one, (0, 0))
                fill(ink, x + n, y + top, 1, height)
                fill(paper, x + n, y + (0 if top else height), 1, 1 - height)
            texts += [
                f'<text x="{column * WIDTH}" y="{(y + 0.76) * HEIGHT:g}" fill="{ink}"'
                + ' font-weight="bold"' * bool(style.bold)
                + f">{escape(one)}</text>"
                for column, one in letters
            ]
            x += len(text)
    paths = [f'<path fill="{colour}" d="{"".join(parts)}"/>' for colour, parts in shapes.items()]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {COLUMNS * WIDTH} {ROWS * HEIGHT}" '
        'font-family="DejaVu Sans Mono,Menlo,Consolas,monospace" font-size="15">\n'
        f'<g shape-rendering="crispEdges">{"".join(paths)}</g>\n{"".join(texts)}\n</svg>\n'
    )


async def screenshot(demo):
    app = make_app([demo], AppOptions(Request("25"), Settings(), WriteSettings(), False, {}))
    async with app.run_test(size=(COLUMNS, ROWS)) as pilot:
        for keys in ([], ["p", "n"]):
            await pilot.press(*keys)
            await pilot.pause(0.3)
            while app.workers:
                await pilot.pause(0.3)
        await pilot.pause(0.3)
        return svg(app.screen._compositor.render_strips())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_DATA_HOME=folder, XDG_CACHE_HOME=folder, COLORTERM="truecolor")
        draw_demo(demo := Path(folder, "demo.mp4"))
        Path(__file__).with_name("review.svg").write_text(asyncio.run(screenshot(demo)), "utf-8")
