"""Reading all of a source's subtitles, and leaving out what is damaged or is no speech."""

import html
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import vsum
from vsum.media import embedded_subtitles, parse_subtitles
from vsum_plugins.words.side_files import language_code, side_files
from vsum_plugins.words.telemetry import without_telemetry

LARGEST = 256 * 2**20  # bytes: a drone writes 40 MB in an hour
SAMPLE = 2**16  # characters that are enough to tell telemetry by
ENCODINGS = (
    *("utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "gb18030", "big5", "cp932", "cp949"),
    *(f"cp{page}" for page in (874, *range(1250, 1258))),
)
_TIME = r"(\d+:)?(\d\d?:\d\d?)(?:[,.](\d+))?"
_TIMING = re.compile(rf"{_TIME}\s*-->\s*{_TIME}(\s.*)?")
_LIKE_TIMING = re.compile(
    r"\S*\d:\S*\s*-+\s*>|\S*\s*-->\s*\S*\d:|\d+:\d+:\d+[,.]\d+\s+\S*\s*\d+:\d"
)
_ENTITY = re.compile(r"&#?\w+;")
_CONTROL = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\x7f-\x9f\ufeff]")


def read_tracks(
    source: vsum.Source, monitor: vsum.Monitor
) -> tuple[list[vsum.TextTrack], list[str]]:
    """Return the tracks, those of side files first, and a line for each malformed file."""
    tracks, faults = [], []
    for path, named in side_files(source.path).items():
        cues, fault = _read_file(path)
        tracks.append(named._replace(cues=cues))
        faults += [f"{path.name}: {fault}"] if fault else []
    tracks += embedded_subtitles(source, monitor.check) if source.has_text else []
    kept: list[vsum.TextTrack] = []
    for track in tracks:
        cues = _tidied(without_telemetry(track.cues), source.duration)
        twin = next((n for n, one in enumerate(kept) if _is_same(one, track, cues)), None)
        if twin is not None:  # it was saved twice, or taken out of the footage
            kept[twin] = track._replace(cues=cues, language=_known(track, kept[twin]))
        elif cues:
            kept.append(track._replace(cues=cues))
    return kept, faults


def transcript_among(tracks: Sequence[vsum.TextTrack], language: str) -> vsum.TextTrack:
    """Forced subtitles hold only the foreign lines, so they come last."""
    wanted = language_code(language) if language else "und"

    def merit(track: vsum.TextTrack) -> tuple[bool, ...]:
        is_wanted = wanted != "und" and language_code(track.language) == wanted
        return (
            is_wanted,
            "forced" not in track.roles,
            track.stream is None,
            "default" in track.roles,
        )

    return max(tracks, key=merit)


def _is_same(kept: vsum.TextTrack, track: vsum.TextTrack, cues: Sequence[vsum.Span]) -> bool:
    languages = {kept.language, track.language} - {"und"}
    return kept.stream is None and kept.cues == cues and len(languages) < 2


def _known(*tracks: vsum.TextTrack) -> str:
    return next((track.language for track in tracks if track.language != "und"), "und")


def _read_file(path: Path) -> tuple[list[vsum.Span], str]:
    """Return the cues, and what is wrong with the file. That never quotes it: it may be private."""
    try:
        text = _decoded(vsum.read_bytes(path, "subtitle file", LARGEST))
    except vsum.VsumError as error:
        return [], f"{str(error).removeprefix(f'{path}: ')}; skipped"
    is_vtt = text.lstrip().startswith("WEBVTT") or path.suffix.lower() == ".vtt"
    if len(text) > SAMPLE and (head := _parsed(text[:SAMPLE], is_vtt)[0]):  # noqa: SIM102
        if not without_telemetry(head):
            return [], ""
    cues, bad_lines = _parsed(text, is_vtt)
    if bad_lines:
        outcome = "the other cues are used" if cues else "skipped"
        return cues, f"the times on line {bad_lines[0]} are malformed; {outcome}"
    return cues, "" if cues else "holds no subtitles that can be read; skipped"


def _decoded(data: bytes) -> str:
    try:
        if data[:100].count(0) < 10:  # or it is UTF-16 with no mark
            return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        pass
    from charset_normalizer import from_bytes

    return str(
        from_bytes(data, cp_isolation=list(ENCODINGS)).best() or data.decode(errors="replace")
    )


def _parsed(text: str, is_vtt: bool) -> tuple[list[vsum.Span], list[int]]:
    """Return the cues, and the numbers of the lines with malformed times.

    FFmpeg says nothing of those: it stops there, or takes them for text. So it is given only the
    sound cues, with their times spelt in full.
    """
    lines, bad_lines, is_in_cue = ["WEBVTT"] * is_vtt, [], False
    rows = re.split(r"\r*\n|\r", _CONTROL.sub("", text))
    for number, (before, raw) in enumerate(pairwise(["", *rows]), 1):
        timing = _TIMING.fullmatch(line := raw.strip())
        if timing or _LIKE_TIMING.match(line):
            if is_in_cue and before.strip().isdecimal():  # the number of this cue
                lines.pop()
            times = [_spelt(*timing.groups()[n : n + 3]) for n in (0, 3)] if timing else []
            if is_in_cue := bool(times) and times[0] <= times[1]:
                # With no number of its own, a cue would take a figure that ends the one before.
                lines += ["", "1", " --> ".join(times)]
            else:
                bad_lines.append(number)
        elif is_vtt and not raw:  # what follows is a comment, a style or a cue's name
            is_in_cue = False
        elif is_in_cue and line:
            lines.append(line)
    cues = parse_subtitles("\n".join(lines) + "\n\n", "webvtt" if is_vtt else "srt")
    unescaped = (_ENTITY.sub(lambda found: html.unescape(found[0]), cue.text) for cue in cues)
    return [cue._replace(text=one) for cue, one in zip(cues, unescaped, strict=True)], bad_lines


def _spelt(hours: str | None, rest: str, fraction: str | None) -> str:
    fields = (field.zfill(2) for field in f"{hours or '0:'}{rest}".split(":"))
    return f"{':'.join(fields)}.{fraction or '':0<3.3}"


def _tidied(cues: Sequence[vsum.Span], duration: float) -> list[vsum.Span]:
    """Return the cues within the footage, in order, with no empty line or control character."""
    result = set()
    for cue in cues:
        lines = (" ".join(line.split()) for line in _CONTROL.sub("", cue.text).split("\n"))
        start, end = round(max(cue.start, 0), 3), round(min(cue.end, duration), 3)
        if (text := "\n".join(filter(None, lines))) and start < end:
            result.add(vsum.Span(start, end, 1, text))
    return sorted(result)
