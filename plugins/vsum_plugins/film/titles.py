"""`--title`: text over the opening."""

from __future__ import annotations

from dataclasses import replace

import vsum

LONGEST = 200
START, LEAST_SECONDS, MOST_SECONDS, LETTERS_A_SECOND = 0.3, 2.5, 8.0, 14
"""It stays for as long as it takes to read."""
NEAR_A_CUT = 1.0


@vsum.hookimpl
def vsum_options() -> list[vsum.Option]:
    return [vsum.Option("title", "Show this over the opening.", metavar="TEXT")]


@vsum.hookimpl
def vsum_check(options: vsum.Options, monitor: vsum.Monitor) -> None:
    _text(options, monitor)


@vsum.hookimpl
def vsum_compose(
    timeline: vsum.Timeline, options: vsum.Options, monitor: vsum.Monitor
) -> vsum.Timeline | None:
    if not (text := _text(options, monitor)):
        return None
    edges = timeline.edges
    end = START + min(LEAST_SECONDS + len(text) / LETTERS_A_SECOND, MOST_SECONDS)
    end = min(
        [end, edges[-1], *(cut for cut in edges if max(end - NEAR_A_CUT, LEAST_SECONDS) < cut)]
    )
    title = vsum.Title(text, min(START, end / 10), round(end, 3))
    return replace(timeline, titles=(*timeline.titles, title))


def _text(options: vsum.Options, monitor: vsum.Monitor) -> str:
    if options["title"] is None or not (text := str(options["title"])).strip():
        return ""
    from vsum.media import can_lay_out, missing_characters

    if len(text) > LONGEST:
        raise vsum.UsageError(f"--title: it may have at most {LONGEST} characters")
    if text != text.encode(errors="replace").decode():
        raise vsum.UsageError("--title: it is not UTF-8 text; check the terminal's locale")
    text = "\n".join(" ".join(line.split()) for line in text.strip().splitlines())
    if not can_lay_out(text):
        advice = "install it, as with apt install libfribidi0"
        raise vsum.UsageError(f"--title: its script needs the library FriBiDi; {advice}")
    if missing := missing_characters(text):
        names = ", ".join(
            f"{one * one.isprintable()} U+{ord(one):04X}".strip() for one in missing[:5]
        )
        more = f" and {len(missing) - 5} more" * (len(missing) > 5)
        advice = "install a font for that script, such as Noto"
        monitor.notice(f"--title: no font here has {names}{more}, so it lacks that; {advice}")
    return text
