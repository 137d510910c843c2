"""The kinds of output that plugins offer."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    """A kind of output."""

    name: str
    """What `--format` takes."""
    extensions: tuple[str, ...]
    """In lower case, with the dot. Where two formats claim one, the first loaded has it."""
    description: str
    streams: bool = False
    """Whether the writer can write to a pipe as it goes."""
    links: bool = False
    """Whether it is text that names the footage by path, as a timeline does."""
    several: bool = False
    """Whether it makes several files, named after the output, and none under that name itself."""
    lists_segments: bool = False
    """Whether it gets the picks as they are. For other formats, picks that touch are joined."""
    may_be_empty: bool = False
    """Whether it is still written when a fixed camera saw no event."""
    carries: tuple[str, ...] = ()
    """The `Timeline.parts` that it holds, or that have no place in it. The rest get a notice."""
