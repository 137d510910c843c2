"""A plugin's options: its defaults, overridden by what the user typed or configured."""

import math
from typing import Any

from vsum.base.errors import UsageError
from vsum.model.settings import Options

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
        try:
            options[key] = _converted(value, defaults[key])
        except (KeyError, ValueError) as error:
            wanted = _kind(defaults[key])
            raise UsageError(f"{plugin}.{key} must be {wanted}, not {value!r}") from error
    return options


def _converted(value: Any, default: Any) -> Any:
    if isinstance(default, list | tuple):
        items = value if isinstance(value, list | tuple) else str(value).split(",") * (value != "")
        items = [item.strip() if isinstance(item, str) else item for item in items]
        return type(default)(_converted(item, next(iter(default), None)) for item in items)
    kind = type(default)
    if kind not in _KINDS:
        return value
    if isinstance(value, list | dict):
        raise ValueError(value)
    if kind is bool:
        return _BOOLEANS[str(value).strip().lower()]
    if kind is float and not math.isfinite(float(str(value))):
        raise ValueError(value)
    return kind(str(value))


def _kind(default: Any) -> str:
    if isinstance(default, list | tuple):
        return f"a list, with commas, in which each is {_kind(default[0])}"
    return _KINDS[type(default)]
