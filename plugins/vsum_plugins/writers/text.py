"""Writing text files, among them XML."""

import unicodedata
from typing import TYPE_CHECKING, TypeAlias

import vsum

if TYPE_CHECKING:
    from xml.etree import ElementTree

Element: TypeAlias = "ElementTree.Element"


def one_line(name: object) -> str:
    """Replace what would end a line, or cannot be stored in UTF-8 or XML."""
    unsafe = ("Cc", "Cs", "Zl", "Zp")
    return "".join(
        "_" if unicodedata.category(one) in unsafe or one in "\ufffe\uffff" else one
        for one in str(name)
    )


def write_text(output: vsum.Output, text: str, name: str | None = None) -> None:
    """Write UTF-8 with the line ends given. A file name that is not UTF-8 keeps its bytes."""
    data = text.encode(errors="surrogateescape")
    if output.stream:
        output.stream.write(data)
    else:
        output.file(name).write_bytes(data)


def tag(name: str, /, *content: Element, text: object = None, **attributes: object) -> Element:
    """Make an XML element. Nested calls give the code the shape of the document."""
    from xml.etree import ElementTree

    element = ElementTree.Element(name, {key: str(value) for key, value in attributes.items()})
    element.extend(content)
    element.text = None if text is None else str(text)
    return element


def write_xml(output: vsum.Output, root: Element, *, doctype: bool = True) -> None:
    from xml.etree.ElementTree import indent, tostring

    indent(root)
    head = '<?xml version="1.0" encoding="UTF-8"?>\n' + f"<!DOCTYPE {root.tag}>\n" * doctype
    body = tostring(root, "unicode").replace("\r", "&#13;")  # or a parser makes it a line feed
    write_text(output, f"{head}{body}\n")
