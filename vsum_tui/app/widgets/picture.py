"""An area that shows a drawing, with a line of captions under it."""

from collections.abc import Callable

from rich.segment import Segment
from textual.strip import Strip

from vsum_tui.app.terminal.canvas import Canvas, Drawing
from vsum_tui.app.terminal.linked import LinkedApp
from vsum_tui.app.widgets.lines import Lines, fitted

BYTES_PER_CELL = 21_000 / (120 * 40)
"""What a picture may cost, for each cell of the screen: a fifth of a second at 1 Mb/s."""


class Picture(Lines):
    def __init__(self, app: LinkedApp, outdate: Callable[[], object]) -> None:
        """`outdate` is called when the drawing no longer suits the area or the terminal."""
        super().__init__()
        self.outdate, self._linked = outdate, app
        self.drawing = Drawing()

    def canvas(self, generosity: float = 1.0) -> Canvas:
        usual = BYTES_PER_CELL * max(self.app.size.area, 120 * 40)
        most_bytes = generosity * (self._linked.abilities.picture_bytes or usual)
        columns, rows = max(self.size.width, 1), max(self.size.height - 1, 1)
        return Canvas(columns, rows, self._linked.abilities, most_bytes)

    def show(self, drawing: Drawing) -> None:
        self.drawing = drawing
        self.refresh()

    def say(self, text: object) -> None:
        centred = fitted(text, self.size.width).center(self.size.width)
        self.show(Drawing([[]] * (self.size.height // 2), centred))

    def sharp(self) -> str | None:
        if not self.drawing.sharp:
            return None
        x, y = self.content_region.offset + self.drawing.origin
        return f"\x1b[{y + 1};{x + 1}H{self.drawing.sharp}"

    def on_mount(self) -> None:
        self._linked.pictures.append(self)

    def on_unmount(self) -> None:
        self._linked.pictures.remove(self)

    def on_resize(self) -> None:
        self.show(Drawing())
        self.outdate()

    def render_line(self, y: int) -> Strip:
        lines, plain = self.drawing.lines, self.rich_style
        segments = (
            [Segment(text, style or plain) for text, style, _ in lines[y]] if lines[y:] else []
        )
        if y == len(lines):
            segments = [
                Segment(self.drawing.captions, self.get_component_rich_style("line--quiet"))
            ]
        return Strip(segments).adjust_cell_length(self.size.width, plain)
