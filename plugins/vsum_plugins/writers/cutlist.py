"""The JSON cut list."""

import vsum


@vsum.hookimpl
def vsum_formats() -> list[vsum.Format]:
    return [vsum.Format("json", (".json",), "vsum's cut list, to edit and write again", links=True)]


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output) -> None:
    output.file().write_text(vsum.cut_list_text(summary), encoding="utf-8")
