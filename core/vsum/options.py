"""A plugin's options: its defaults, overridden by what the user typed or configured."""

import math
from typing import Any

from vsum.errors import UsageError
from vsum.settings import Options

_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True}
_BOOLEANS |= {"false": False, "no": False, "off": False, "0": False}
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


def merge_options(plugin: str, defaults: Options, given: Options) -> Options:
    """Give each value the type of its default, and refuse a key that the plugin does not have."""
    options = dict(defaults)
    for key, value in given.items():
        if key not in defaults:
            known = f"it has {', '.join(defaults)}" if defaults else "it has none"
            raise UsageError(f"plugin {plugin} has no option {key!r}; {known}")
        kind = type(defaults[key])
        try:
            options[key] = _converted(value, kind)
        except (KeyError, ValueError) as error:
            raise UsageError(f"{plugin}.{key} must be {_KINDS[kind]}, not {value!r}") from error
    return options


def _converted(value: Any, kind: type) -> Any:
    if kind is bool:
        return _BOOLEANS[str(value).strip().lower()]
    if kind is float and not math.isfinite(float(str(value))):
        raise ValueError(value)
    return kind(str(value)) if kind in _KINDS else value
