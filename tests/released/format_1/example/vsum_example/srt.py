"""An output format: subtitles that say where each pick came from."""

import vsum


@vsum.hookimpl
def vsum_formats() -> list[vsum.Format]:
    return [vsum.Format("srt", (".srt",), "subtitles with each pick's time in the footage")]


@vsum.hookimpl
def vsum_write(summary: vsum.Summary, output: vsum.Output) -> None:
    cues, at = [], 0.0
    for number, pick in enumerate(summary.picks, 1):
        times = f"{_clock(at)} --> {_clock(at := at + pick.duration)}"
        cues.append(f"{number}\n{times}\nfrom {vsum.format_time(pick.position)}\n")
    output.file().write_text("\n".join(cues), encoding="utf-8")


def _clock(seconds: float) -> str:
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02},{thousandths:03}"
