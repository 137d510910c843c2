"""Writing a summary: plan every pick, then copy, encode and mux side by side."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import chain, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO

import av
from av.packet import Packet
from av.stream import Disposition

from vsum.base.errors import VsumError
from vsum.base.monitor import Monitor
from vsum.base.times import format_time
from vsum.media.bitstream.nal import Malformed
from vsum.media.cut import losses, mux, sound, tags
from vsum.media.cut.ahead import Ahead
from vsum.media.cut.cleaning import Cleaner
from vsum.media.cut.copy import Coded, copied
from vsum.media.cut.description import Description
from vsum.media.cut.encode import encoded, prepared
from vsum.media.cut.plan import Clip, Copy, Encode, Planner
from vsum.media.cut.target import (
    Footage,
    Target,
    copying_target,
    encoding_target,
    kept_spatial,
    lead_footage,
)
from vsum.media.cut.timeline import Timeline
from vsum.media.decode.pool import ReaderPool
from vsum.model.segment import Segment
from vsum.model.settings import WriteSettings, usable_cores
from vsum.model.source import EDGE, Source

STAGE = "Writing"
PIXELS_AT_ONCE = 3840 * 2160  # over all encoders, each of which holds a dozen whole pictures
INDEXED_AT_ONCE = 1_000_000  # frames, over their readers, each of which holds a whole index
MOST_THREADS = 8  # of one encoder
FRAMES_AHEAD, SOUND_AHEAD = 400, 60  # of the muxer: frames for each run, batches for each track
MOST_WASTE = 0.01  # of an MP4, to spare writing it twice
IDLE_READERS = 3
CODEC_NAMES = {"h264": "H.264", "hevc": "HEVC", "vp9": "VP9", "av1": "AV1"}
WIDELY_PLAYED = ("h264", "hevc")


class Outcome(str):
    """A few words on a video that was written, with the figures that a writer passes on."""

    missing = ""
    """Which frames of the picks it lacks."""
    seconds_short = 0.0
    """How much shorter than the picks it is, beyond the rounding to frames."""


def write_video(
    picks: Sequence[Segment],
    target: Path | BinaryIO,
    container: str,
    settings: WriteSettings,
    monitor: Monitor,
) -> Outcome:
    """Write the picks as `mp4`, `mov`, `mkv` or `webm`.

    Return how much of them was copied, and anything in which the video falls short of them.
    """
    if not picks:
        raise VsumError("no segment is included, so there is nothing to write")
    monitor.progress(STAGE, 0)
    with (
        losses.unchanged(picks, monitor),
        closing(ReaderPool(IDLE_READERS, rough=False)) as readers,
    ):
        try:
            writer = _Writer(joined_picks(picks), container, settings, readers, monitor)
            writer.write(target)
        except (av.FFmpegError, Malformed) as error:
            if isinstance(error, OSError):
                raise
            raise VsumError(
                f"{picks[0].source.path}: cannot be written as {container}: {error}"
            ) from error
    return writer.report()


def joined_picks(picks: Sequence[Segment]) -> list[Segment]:
    """Make one of picks that follow straight on: there is no join to hide between them."""
    joined = [picks[0]]
    for pick in picks[1:]:
        if pick.source == joined[-1].source and abs(pick.start - joined[-1].end) < EDGE / 100:
            joined[-1] = replace(joined[-1], end=pick.end)
        else:
            joined.append(pick)
    return joined


class _Writer:
    def __init__(
        self,
        picks: list[Segment],
        container: str,
        settings: WriteSettings,
        readers: ReaderPool,
        monitor: Monitor,
    ) -> None:
        self._picks, self._container, self._settings = picks, container, settings
        self._readers, self._monitor = readers, monitor
        self._footage: dict[Source, Footage] = {}
        self._tracks: list[list[sound.Track]] = []
        self._tags: dict[str, str] = {}
        self._dropped: list[str] = []
        self._losses = losses.Losses()
        self._written, self._copied, self._last_end = 0, 0, 0
        seconds: dict[Source, float] = defaultdict(float)
        for pick in picks:
            seconds[pick.source] += pick.duration
        for source in seconds:
            monitor.check()
            with readers.borrow(source) as reader:
                self._footage[source] = Footage.read(reader)
                self._tracks.append(sound.tracks_of(reader))
                self._tags = tags.kept_tags(reader, settings.keep_location) | self._tags
                self._dropped += tags.dropped_tracks(reader, settings.keep_location)
                for pick in (pick for pick in picks if pick.source == source):
                    self._losses.add(source, losses.unreachable(reader, pick.start, pick.end))
        lead = lead_footage(seconds, self._footage)
        self._target, clips = self._plan(lead)
        self._runs = [(number, run) for number, clip in enumerate(clips) for run in clip.runs]
        copies = [run for _, run in self._runs if isinstance(run, Copy)]
        encodes = len(self._runs) - len(copies)
        spatial = kept_spatial(self._target, self._footage.values(), container)
        if not encodes and self._can_keep_layers(copies):
            spatial = replace(spatial, layered=True)
        self._target = replace(self._target, spatial=spatial)
        reorders = encodes and self._target.codec in WIDELY_PLAYED
        self._timeline = Timeline(clips, min(self._target.reordering, 2) if reorders else 0)
        cores = settings.jobs or usable_cores()
        area = max(one.width * one.height for one in (self._target.look, lead.look))
        packets = max(len(source.index.ticks) for source in seconds)
        room = min(PIXELS_AT_ONCE // area, INDEXED_AT_ONCE // packets)
        self._encoders = min(cores, encodes, max(room, 1))
        self._threads = min(cores // max(self._encoders, 1), MOST_THREADS)
        self._decoders = ReaderPool(self._encoders, rough=False, threads=self._threads)
        encoder = None
        if encodes:
            self._target, encoder = prepared(self._target, copies, self._threads)
        for_apple = container == "mov" or (container == "mp4" and lead.is_hvc1)
        cleaner = Cleaner(self._target.codec, settings.keep_location, spatial.layered)
        self._description = Description(copies, encoder, cleaner, must_list=for_apple)

    def _can_keep_layers(self, copies: list[Copy]) -> bool:
        """Only an MP4 or MOV describes a second layer, whose parameter sets keep their ids."""
        with self._readers.borrow(self._target.lead.source) as lead:
            is_described = bool(lead.stream.disposition & Disposition.multilayer)
        headers = {(run.keyframe.extradata, run.keyframe.signature) for run in copies}
        return is_described and self._container in mux.QUICKTIME and len(headers) == 1

    def write(self, target: Path | BinaryIO) -> None:
        timeline, tracks, container = self._timeline, sound.merged(self._tracks), self._container
        with (
            closing(self._decoders),
            mux.opened(target, self._target, container, self._index_room(tracks)) as output,
            Ahead(self._encoders, self._monitor) as encoders,
            Ahead(2 * len(tracks), self._monitor) as voices,
        ):
            output.metadata.update(self._tags)
            with self._readers.borrow(self._target.lead.source) as lead:
                picture = mux.add_picture(
                    output, self._target, self._description, lead.stream, timeline, container
                )
            packets = mux.stamped(self._frames(encoders), picture, timeline)
            timed = [_timed(packets, float(timeline.time_base))]
            for number, track in enumerate(tracks):
                stream = sound.add_track(output, track, container, self._target.for_sharing)
                cut = voices.start(sound.cut_track(stream, number, timeline, self._readers), 4)
                batches = voices.start(sound.encoded(stream, cut), SOUND_AHEAD)
                tick = 1 / stream.codec_context.sample_rate
                timed.append(_timed(chain.from_iterable(batches), tick))
            for count, (time, packet) in enumerate(heapq.merge(*timed, key=itemgetter(0))):
                output.mux_one(packet)
                if count % 32 == 0:
                    self._monitor.progress(STAGE, max(time, 0) / timeline.seconds)
        self._monitor.progress(STAGE, 1)

    def _index_room(self, tracks: list[sound.Track]) -> int | None:
        """Return the bytes to leave for an MP4's index, if the file is big enough to spare them."""
        frames = sum(len(run.ticks) for _, run in self._runs)
        sound_packets = sum(track.most_packets(self._timeline.seconds) for track in tracks)
        records = len(self._description.record) + len(self._target.spatial.projection) + 1024
        room = mux.index_size(frames, sound_packets, records + len(repr([self._tags, tracks])) * 4)
        if mux.rewrites_index(self._target, self._container):
            return room
        size = frames * float(self._target.lead.source.index.sizes.mean())
        return None if self._target.for_sharing or room > MOST_WASTE * size else room

    def _plan(self, lead: Footage) -> tuple[Target, list[Clip]]:
        target = copying_target(lead, self._footage, self._container, self._settings)
        if target:
            clips = self._clips(target)
            kinds = {type(run) for clip in clips for run in clip.runs}
            is_worthwhile = Copy in kinds or target.codec in WIDELY_PLAYED
            if Encode not in kinds or (target.can_encode and is_worthwhile):
                return target, clips
        target = encoding_target(lead, self._container, self._settings)
        return target, self._clips(target)

    def _clips(self, target: Target) -> list[Clip]:
        clips = []
        for source, picks in groupby(self._picks, lambda pick: pick.source):
            copies = target.copies and self._footage[source].joins(target.codec, target.look)
            with self._readers.borrow(source) as reader:
                planner = Planner(reader, copies=copies, look=target.look)
                for pick in picks:
                    if clip := planner.clip(pick.start, pick.end, self._monitor.check):
                        clips.append(clip)
                    else:
                        span = f"{format_time(pick.start, 3)}-{format_time(pick.end, 3)}"
                        self._monitor.notice(f"{source.path}: no frame begins in {span}")
        if not clips:
            raise VsumError(f"{self._picks[0].source.path}: the included segments hold no frame")
        return clips

    def _frames(self, encoders: Ahead) -> Iterator[tuple[int, Coded]]:
        """Yield every frame with its clip's number. Copying is quick, and needs no thread."""
        jobs = (self._run(*one, encoders) for one in self._runs if isinstance(one[1], Encode))
        turns = encoders.in_turn(jobs, FRAMES_AHEAD)
        for number, run in self._runs:
            last = None
            for coded in (
                next(turns) if isinstance(run, Encode) else self._run(number, run, encoders)
            ):
                self._written += 1
                self._copied += isinstance(run, Copy)
                last = coded.tick if last is None else max(last, coded.tick)
                yield number, coded
            if last is not None:
                self._last_end = sum(self._timeline.shown(number, last))
        if not self._written:
            raise VsumError(f"{self._picks[0].source.path}: no frame of the picks can be decoded")

    def _run(self, clip: int, run: Copy | Encode, encoders: Ahead) -> Iterator[Coded]:
        source, written = self._timeline.clips[clip].source, []
        readers = self._decoders if isinstance(run, Encode) else self._readers
        with readers.borrow(source) as reader:
            reader.damaged.clear()
            if isinstance(run, Copy):
                frames = copied(reader, run, self._description)
            else:
                frames = encoded(
                    reader,
                    run,
                    self._footage[source].look,
                    self._target,
                    self._description,
                    threads=self._threads,
                    check=encoders.check,
                )
            for coded in frames:
                written.append(coded.tick)
                yield coded
            damage = reader.damaged if isinstance(run, Encode) else None
            self._losses.compare(source, run.ticks, written, damage)

    def report(self) -> Outcome:
        """Give notice of all that is not in the video. Return the words for the closing line."""
        for notice in self._losses.notices():
            self._monitor.notice(notice)
        seconds_short, is_all_copied = self._seconds_short(), self._copied == self._written
        if self._description.is_mixed and self._container in mux.QUICKTIME:
            players = "Apple's players" if self._description.in_band else "Firefox"
            cause = "its HEVC is coded in several ways"
            self._monitor.notice(f"the video needs --reencode for {players}: {cause}")
        for footage in self._footage.values():
            self._dropped += tags.dropped_from_picture(footage, self._target, is_all_copied)
        if self._dropped:
            self._monitor.notice(f"not in the summary: {', '.join(dict.fromkeys(self._dropped))}")
        if self._copied:
            share = f"{max(100 * self._copied // self._written, 1)}% copied losslessly"
        else:
            share = f"0% copied; encoded as {CODEC_NAMES[self._target.codec]}"
        missing = str(self._losses) if self._losses.frames else ""
        outcome = Outcome("; ".join(filter(None, [share, missing])))
        outcome.missing, outcome.seconds_short = missing, seconds_short
        return outcome

    def _seconds_short(self) -> float:
        lost, timeline = self._losses.frames, self._timeline
        end = timeline.edges[-1] if any(self._tracks) else self._last_end
        lasts, listed = float(end * timeline.time_base), sum(pick.duration for pick in self._picks)
        if abs(listed - lasts) <= (0.05 if lost else max(0.5, 0.1 * len(self._picks))):
            return 0.0
        if not lost:
            lengths = f"{format_time(lasts)}, not {format_time(listed)}"
            self._monitor.notice(f"the video lasts {lengths}: a pick begins with its first frame")
        return listed - lasts


def _timed(packets: Iterator[Packet[Any]], tick: float) -> Iterator[tuple[float, Packet[Any]]]:
    return (((packet.dts or 0) * tick, packet) for packet in packets)
