"""A contact sheet: a picture of each pick, under the score curve of all the footage."""

import vsum

OPTIONS = {"columns": 0, "side": 320}
"""`columns`: 0 fits them to the number of picks. `side`: pixels on a picture's longer side."""


@vsum.hookimpl
def vsum_formats() -> list[vsum.Format]:
    about = "a contact sheet of the picks, with the score curve"
    kinds = {"png": (".png",), "jpeg": (".jpg", ".jpeg")}
    return [vsum.Format(*kind, about, carries=vsum.PARTS) for kind in kinds.items()]


@vsum.hookimpl
def vsum_write(
    summary: vsum.Summary, output: vsum.Output, options: vsum.Options, monitor: vsum.Monitor
) -> str:
    from PIL.PngImagePlugin import PngInfo

    from vsum_plugins.writers.sheet_drawing import draw_sheet

    if not (0 <= options["columns"] <= 100 and 16 <= options["side"] <= 4096):
        raise vsum.UsageError("sheet.columns must be from 0 to 100, and sheet.side from 16 to 4096")
    sheet = draw_sheet(summary, options["columns"], options["side"], monitor)
    mark = PngInfo()  # by which `--photos` knows that it is no photo
    mark.add_text("Comment", vsum.SUMMARY_MARK)
    sheet.save(
        output.file(), output.format.name, quality=90, pnginfo=mark, comment=vsum.SUMMARY_MARK
    )
    return f"{sheet.width}x{sheet.height}"
