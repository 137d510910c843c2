"""Writing a summary: plan every pick, then copy, encode and mux side by side."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO

import av
from av.video.stream import VideoStream

from vsum.base.atomic import write_behind
from vsum.base.errors import VsumError
from vsum.base.monitor import Monitor
from vsum.base.times import format_time
from vsum.media.bitstream.nal import Malformed
from vsum.media.cut import losses, mux, sound, subtitles, tags
from vsum.media.cut.copy import copied
from vsum.media.cut.encode import encoded
from vsum.media.cut.plan import Copy, Encode
from vsum.media.cut.producers import Producers
from vsum.media.cut.soundtrack import track_packets
from vsum.media.cut.video_plan import VideoPlan
from vsum.media.decode.pool import ReaderPool
from vsum.media.probing.packets import AnyPacket
from vsum.model.segment import Segment
from vsum.model.settings import WriteSettings
from vsum.model.source import Source
from vsum.model.subtitles import TextTrack
from vsum.model.timeline import Clip, Timeline

STAGE = "Writing"
FRAMES_AHEAD = 400  # of the muxer, for each run
IDLE_READERS = 3
CODEC_NAMES = {"h264": "H.264", "hevc": "HEVC", "vp9": "VP9", "av1": "AV1"}


class WriteReport(str):
    """The words for the closing line, such as `97% copied losslessly`, with their figures."""

    missing = ""
    """Which frames of the picks the video lacks."""
    seconds_short = 0.0
    """How much shorter than the picks it is, beyond the rounding to frames."""


def write_video(
    played: Sequence[Segment] | Timeline,
    target: Path | BinaryIO,
    container: str,
    settings: WriteSettings,
    monitor: Monitor,
    texts: Mapping[Source, Sequence[TextTrack]] = {},
) -> WriteReport:
    """Write picks, or a film, as `mp4`, `mov`, `mkv` or `webm`, with the subtitles in `texts`.

    Return how much of them was copied, and anything in which the video falls short of them.
    """
    timeline = played if isinstance(played, Timeline) else Timeline(tuple(map(Clip, played)))
    if not (picks := [clip.pick for clip in timeline.clips]):
        raise VsumError("no segment is included, so there is nothing to write")
    monitor.progress(STAGE, 0)
    with (
        losses.unchanged(picks, monitor),
        closing(ReaderPool(IDLE_READERS, rough=False)) as readers,
    ):
        try:
            plan = VideoPlan(timeline, container, settings, readers, monitor, texts)
            writer = _Writer(plan, readers, monitor)
            writer.write(target)
        except (av.FFmpegError, Malformed) as error:
            if isinstance(error, OSError):
                raise
            path = picks[0].source.path
            raise VsumError(f"{path}: cannot be written as {container}: {error}") from error
    if timeline.share and isinstance(target, Path) and target.stat().st_size >= timeline.share:
        raise VsumError(f"the video cannot be kept under {timeline.share} bytes; allow more")
    return writer.report()


class _Writer:
    def __init__(self, plan: VideoPlan, readers: ReaderPool, monitor: Monitor) -> None:
        self._plan, self._readers, self._monitor = plan, readers, monitor
        self._decoders = ReaderPool(plan.encoders, rough=False, threads=plan.target.threads)
        self._encoders = Producers(plan.encoders, monitor)
        self._written, self._copied, self._last_end = 0, 0, 0

    def write(self, file: Path | BinaryIO) -> None:
        plan, target, schedule = self._plan, self._plan.target, self._plan.schedule
        with (
            closing(self._decoders),
            mux.opened(file, plan) as output,
            closing(self._encoders),
            closing(Producers(2 * len(plan.tracks), self._monitor)) as sounds,
        ):
            output.metadata.update(plan.tags)
            with self._readers.borrow(target.main.source) as main:
                video = mux.add_video(output, plan, main.stream)
            timed = [_timed(self._video_packets(video), float(schedule.time_base))]
            for number, track in enumerate(plan.tracks):
                stream = sound.add_track(output, track, target)
                packets = track_packets(stream, number, plan, self._readers, sounds, self._monitor)
                timed.append(_timed(packets, 1 / stream.codec_context.sample_rate))
            for text in plan.text_tracks:
                timed.append(
                    _timed(subtitles.add_track(output, text, target), float(subtitles.TICK))
                )
            for count, (time, packet) in enumerate(heapq.merge(*timed, key=itemgetter(0))):
                output.mux_one(packet)
                if count % 32 == 0:
                    self._monitor.progress(STAGE, max(time, 0) / schedule.seconds)
                if count % 256 == 0 and isinstance(file, Path):
                    write_behind(file)
        self._monitor.progress(STAGE, 1)

    def _video_packets(self, stream: VideoStream) -> Iterator[AnyPacket]:
        """Yield them with the summary's times. Copying is quick, and needs no thread."""
        plan, schedule = self._plan, self._plan.schedule
        encodes = (
            [(n, run) for n, run in runs if isinstance(run, Encode)] for runs in plan.passages
        )
        jobs = (
            encoded(runs, plan, self._decoders, self._encoders.check) for runs in encodes if runs
        )
        turns = self._encoders.in_turn(jobs, FRAMES_AHEAD)
        for (first, run), *_ in plan.passages:
            for number, packet in self._copy(first, run) if isinstance(run, Copy) else next(turns):
                shown, packet.duration = schedule.shown(number, packet.pts or 0)
                packet.dts = decoded = schedule.next_decoded(shown)
                packet.pts = max(shown, decoded)
                packet.stream, packet.time_base = stream, schedule.time_base
                self._written += 1
                self._copied += isinstance(run, Copy)
                self._last_end = max(self._last_end, shown + packet.duration)
                yield packet
        if not self._written:
            path = self._plan.picks[0].source.path
            raise VsumError(f"{path}: no frame of the picks can be decoded")

    def _copy(self, pick: int, run: Copy) -> Iterator[tuple[int, AnyPacket]]:
        source, written = self._plan.schedule.picks[pick].source, []
        with self._readers.borrow(source) as reader:
            for packet in copied(reader, run, self._plan.description):
                written.append(packet.pts or 0)
                yield pick, packet
        self._plan.losses.compare(source, run.ticks, written, None)

    def report(self) -> WriteReport:
        """Give notice of all that is not in the video. Return the words for the closing line."""
        plan, notice = self._plan, self._monitor.notice
        for text in plan.losses.notices():
            notice(text)
        seconds_short, dropped = self._seconds_short(), list(plan.dropped)
        if plan.description.is_mixed and plan.target.is_quicktime:
            players = "Apple's players" if plan.description.in_band else "Firefox"
            notice(f"the video needs --reencode for {players}: its HEVC is coded in several ways")
        for video in plan.videos.values():
            dropped += tags.dropped_from_picture(video, plan.target, self._copied == self._written)
        if dropped:
            notice(f"not in the summary: {', '.join(dict.fromkeys(dropped))}")
        if self._copied:
            share = f"{max(100 * self._copied // self._written, 1)}% copied losslessly"
        else:
            share = f"0% copied; encoded as {CODEC_NAMES[plan.target.codec]}"
        missing = str(plan.losses) if plan.losses.frames else ""
        report = WriteReport("; ".join(filter(None, [share, missing])))
        report.missing, report.seconds_short = missing, seconds_short
        return report

    def _seconds_short(self) -> float:
        plan, lost = self._plan, self._plan.losses.frames
        end = plan.schedule.edges[-1] if plan.tracks else self._last_end
        lasts, listed = float(end * plan.schedule.time_base), sum(p.duration for p in plan.picks)
        if abs(listed - lasts) <= (0.05 if lost else max(0.5, 0.1 * len(plan.picks))):
            return 0.0
        if not lost:
            lengths = f"{format_time(lasts)}, not {format_time(listed)}"
            self._monitor.notice(f"the video lasts {lengths}: a pick begins with its first frame")
        return listed - lasts


def _timed(packets: Iterator[AnyPacket], tick: float) -> Iterator[tuple[float, AnyPacket]]:
    return (((packet.dts or 0) * tick, packet) for packet in packets)
