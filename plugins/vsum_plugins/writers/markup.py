"""Building XML from nested calls, so that the code has the shape of the document."""

from __future__ import annotations

from typing import TYPE_CHECKING

import vsum
from vsum_plugins.writers.paths import write_text

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def tag(name: str, /, *content: Element | str | int, **attributes: object) -> Element:
    from xml.etree.ElementTree import Element

    element = Element(name, {key: str(value) for key, value in attributes.items()})
    for item in content:
        if isinstance(item, Element):
            element.append(item)
        else:
            element.text = str(item)
    return element


def write_xml(output: vsum.Output, root: Element, *, doctype: bool = True) -> None:
    from xml.etree.ElementTree import indent, tostring

    indent(root)
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        *([f"<!DOCTYPE {root.tag}>"] if doctype else []),
        tostring(root, "unicode").replace("\r", "&#13;"),  # or a parser makes it a line feed
    ]
    write_text(output, "\n".join(lines) + "\n")
