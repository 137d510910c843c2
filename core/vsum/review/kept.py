"""Options that were set in the app, and hold whenever a review of the same inputs resumes.

They go by the inputs' paths, not by the footage, since a recorder's folder has new files each time.
"""

import hashlib
import json
import os
from collections.abc import Sequence
from pathlib import Path

from vsum.base.atomic import replacing
from vsum.base.errors import VsumError, blaming
from vsum.base.monitor import Monitor
from vsum.base.stored import read_document
from vsum.model.settings import Options
from vsum.review.store import reviews_folder

FORMAT = 1


def keep_wishes(inputs: Sequence[Path], wishes: Options) -> None:
    """Replace what was kept for these inputs. Empty values are no reason to keep any."""
    with blaming(path := _path(inputs), OSError):
        if not any(wishes.values()):
            path.unlink(missing_ok=True)
            return
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with replacing(path) as partial:
            partial.write_text(json.dumps({"format": FORMAT, "wishes": wishes}), encoding="ascii")


def kept_wishes(inputs: Sequence[Path], typed: Options, monitor: Monitor) -> Options:
    """Return what was kept, unless any of the same options was typed."""
    if not (path := _path(inputs)).exists():
        return {}
    try:
        wishes = read_document(path, "saved review", FORMAT).get("wishes")
    except VsumError as error:
        monitor.notice(f"{error}; these saved options are skipped")
        return {}
    if not isinstance(wishes, dict) or wishes.keys() & typed.keys():
        return {}
    names = " and ".join(f"--{name}" for name, value in wishes.items() if value)
    monitor.notice(f"using {names} as you last set it in the app")
    return wishes


def _path(inputs: Sequence[Path]) -> Path:
    places = repr(sorted(map(os.path.realpath, inputs)))
    digest = hashlib.blake2b(places.encode(), digest_size=12).hexdigest()
    return reviews_folder() / f"options{digest}.json"
