"""vsum turns hours of raw footage into a short video. This is all that a program or plugin needs.

Names are imported on first use, so that `vsum --help` does not wait for numpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vsum.version import __version__ as __version__

if TYPE_CHECKING:
    from vsum.api import summarize as summarize
    from vsum.arrays import Array as Array
    from vsum.arrays import Floats as Floats
    from vsum.arrays import Ints as Ints
    from vsum.arrays import Mask as Mask
    from vsum.arrays import Pixels as Pixels
    from vsum.atomic import replacing as replacing
    from vsum.compiled import kernel as kernel
    from vsum.cutlist import cut_list_text as cut_list_text
    from vsum.errors import Cancelled as Cancelled
    from vsum.errors import UsageError as UsageError
    from vsum.errors import VsumError as VsumError
    from vsum.hookspecs import hookimpl as hookimpl
    from vsum.likeness import looks as looks
    from vsum.monitor import Monitor as Monitor
    from vsum.output import Format as Format
    from vsum.output import Output as Output
    from vsum.samples import Samples as Samples
    from vsum.segment import Segment as Segment
    from vsum.settings import Options as Options
    from vsum.settings import WriteSettings as WriteSettings
    from vsum.source import Source as Source
    from vsum.statistics import percentiles as percentiles
    from vsum.summary import Summary as Summary
    from vsum.times import format_time as format_time

_NAMES_BY_MODULE = {
    "api": ["summarize"],
    "arrays": ["Array", "Floats", "Ints", "Mask", "Pixels"],
    "atomic": ["replacing"],
    "compiled": ["kernel"],
    "cutlist": ["cut_list_text"],
    "errors": ["Cancelled", "UsageError", "VsumError"],
    "hookspecs": ["hookimpl"],
    "likeness": ["looks"],
    "monitor": ["Monitor"],
    "output": ["Format", "Output"],
    "samples": ["Samples"],
    "segment": ["Segment"],
    "settings": ["Options", "WriteSettings"],
    "source": ["Source"],
    "statistics": ["percentiles"],
    "summary": ["Summary"],
    "times": ["format_time"],
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}


def __dir__() -> list[str]:
    return sorted(_MODULES)


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'vsum' has no attribute {name!r}")
        return getattr(import_module(f"vsum.{_MODULES[name]}"), name)
