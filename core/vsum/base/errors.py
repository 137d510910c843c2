"""The failures that a user is told about, in one line and with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class VsumError(Exception):
    """The work failed. The message names the file or plugin, and the cause."""


class UsageError(VsumError):
    """The request makes no sense as it was given."""


class PluginFault(VsumError):
    """A hook raised an exception of its own, or returned what it must not."""

    def __init__(self, plugin: str, hook: str, what: str) -> None:
        super().__init__(f"plugin {plugin}: {hook} {what}")
        self.hook = hook


class Cancelled(VsumError):
    """The work was stopped through `Monitor.cancel`."""


@contextmanager
def blaming(place: object, *kinds: type[Exception]) -> Iterator[None]:
    """Turn some kinds of failure into a `VsumError` that begins with a file, or a line of one."""
    try:
        yield
    except kinds as error:
        if isinstance(error, Cancelled):
            raise
        raise VsumError(f"{place}: {getattr(error, 'strerror', error)}") from error


def message_of(error: BaseException) -> str:
    """Put any failure on one line, for the user."""
    if isinstance(error, VsumError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__}: {error}"
