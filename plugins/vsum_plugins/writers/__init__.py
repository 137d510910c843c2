"""Output formats: video, cut lists, timelines, playlists and pictures."""

from typing import Any

import vsum


def one_format(name: str, extensions: str, description: str, **traits: Any) -> object:
    """Return the `vsum_formats` hook of a writer of one `Format`. Spaces part the extensions."""
    only = vsum.Format(name, tuple(extensions.split()), description, **traits)
    return vsum.hookimpl(lambda: [only])
