"""Deciding everything about a summary's video, before its first packet is written."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from av.stream import Disposition

from vsum.base.errors import VsumError
from vsum.base.monitor import Monitor
from vsum.base.times import format_time
from vsum.media.cut import canvas, encoders, losses, sound, tags
from vsum.media.cut import target as targets
from vsum.media.cut.cleaning import MetadataFilter
from vsum.media.cut.description import SampleDescription
from vsum.media.cut.effects import Shot, shots_of
from vsum.media.cut.plan import Copy, Encode, PlannedPick, Planner, joined_clips
from vsum.media.cut.schedule import FrameSchedule
from vsum.media.cut.source_video import SourceVideo
from vsum.media.cut.spatial import FLAT
from vsum.media.decode.pool import ReaderPool
from vsum.model.ranges import Range
from vsum.model.settings import WriteSettings, usable_cores
from vsum.model.source import Source
from vsum.model.subtitles import TextTrack, retimed
from vsum.model.timeline import Clip, Timeline

PIXELS_AT_ONCE = 3840 * 2160  # over all encoders, each of which holds a dozen whole pictures
INDEXED_AT_ONCE = 1_000_000  # frames, over their readers, each of which holds a whole index
MOST_THREADS = 8  # of one encoder
WIDELY_PLAYED = ("h264", "hevc")


class VideoPlan:
    target: targets.TargetVideo

    def __init__(
        self,
        timeline: Timeline,
        container: str,
        settings: WriteSettings,
        readers: ReaderPool,
        monitor: Monitor,
        texts: Mapping[Source, Sequence[TextTrack]],
    ) -> None:
        self.timeline, self._readers, self._monitor = timeline, readers, monitor
        self._shots = shots_of(timeline, joined_clips(timeline.clips))
        self.picks = [shot.clip.pick for shot in self._shots]
        self.shots: list[Shot] = []
        """That of each pick in `schedule.picks`."""
        self._read_sources(settings.keep_location, texts)
        planned = self._choose_target(container, settings)
        self.runs = [(number, run) for number, pick in enumerate(planned) for run in pick.runs]
        """Each with the number of its pick in `schedule.picks`."""
        self.passages = list(self._passages())
        """The runs, in groups that dissolves join."""
        copies = [run for _, run in self.runs if isinstance(run, Copy)]
        encodes, main = len(self.passages) - len(copies), self.target.main
        reorders = encodes and self.target.codec in WIDELY_PLAYED
        self.schedule = FrameSchedule(planned, min(self.target.reordering, 2) if reorders else 0)
        self.text_tracks = retimed(self._played(), texts)
        spatial = targets.kept_spatial(self.target, self.videos.values())
        spatial = FLAT if "framing" in timeline.parts else spatial
        spatial = replace(spatial, layered=not encodes and self._can_keep_layers(copies))
        cores = settings.jobs or usable_cores()
        self.encoders = min(cores, encodes, self._encoders_in_memory())
        threads = min(cores // max(self.encoders, 1), MOST_THREADS)
        if self.target.bit_rate:  # on several threads, a limited rate gives other frames each time
            self.target, threads = replace(self.target, bit_rate=self._steady_bit_rate()), 1
        self.target, extradata = replace(self.target, spatial=spatial, threads=threads), None
        if encodes:
            self.target, extradata = encoders.matched_to(copies, self.target)
        is_hvc1 = container == "mov" or (container == "mp4" and main.is_hvc1)
        metadata = MetadataFilter(self.target.codec, settings.keep_location, spatial.layered)
        self.description = SampleDescription(copies, extradata, metadata, is_hvc1)

    @property
    def clips(self) -> list[Clip]:
        return [shot.clip for shot in self.shots]

    @property
    def played(self) -> Timeline:
        """The timeline with only the clips that are written, as they were joined."""
        return replace(self.timeline, clips=tuple(self.clips))

    def _passages(self) -> Iterator[list[tuple[int, Copy | Encode]]]:
        passage = self.runs[:1]
        for (before, one), (number, run) in pairwise(self.runs):
            dissolve = self.shots[before].dissolve_out
            is_dissolved = number != before and 0 < dissolve == self.shots[number].dissolve_in
            if not (is_dissolved and isinstance(one, Encode) and isinstance(run, Encode)):
                yield passage
                passage = []
            passage.append((number, run))
        yield passage

    def _steady_bit_rate(self) -> int:
        """An encoder counts frames, not time, and each may spend some bits in advance."""
        frames = sum(len(run.ticks) for _, run in self.runs)
        seconds = frames / float(self.target.rate) + encoders.HEAD_START * len(self.passages)
        return max(int((self.target.bit_rate or 0) * self.schedule.seconds / seconds), 1000)

    def _played(self) -> Iterator[Range]:
        """Yield the picks from their first frames on, as long as they are in the summary."""
        schedule = self.schedule
        for pick, (first, last) in zip(schedule.picks, pairwise(schedule.edges), strict=True):
            start = float(int(pick.ticks[0]) * pick.source.index.time_base)
            yield Range(pick.source, start, start + float((last - first) * schedule.time_base))

    def _read_sources(
        self, keep_location: bool, texts: Mapping[Source, Sequence[TextTrack]]
    ) -> None:
        self.videos, self.losses, tracks = dict[Source, SourceVideo](), losses.Losses(), []
        self.tags, self.dropped = dict[str, str](), list[str]()
        for source in dict.fromkeys(pick.source for pick in self.picks):
            self._monitor.check()
            with self._readers.borrow(source) as reader:
                self.videos[source] = SourceVideo(reader)
                tracks.append(sound.tracks_of(reader))
                self.dropped += sound.dropped_from_sound(reader, self.timeline)
                self.tags = tags.kept_tags(reader, keep_location) | self.tags
                self.dropped += tags.dropped_tracks(reader, keep_location, texts.get(source, ()))
                for pick in (pick for pick in self.picks if pick.source == source):
                    self.losses.add(source, losses.unreachable(reader, pick.start, pick.end))
        self.tracks = sound.merged(tracks, self.timeline)

    def _choose_target(self, container: str, settings: WriteSettings) -> list[PlannedPick]:
        """Copy if the frames that need encoding can be matched, and otherwise encode everything."""
        main = targets.main_video(canvas.leading_picks(self.timeline, self.videos), self.videos)
        if redrawn := canvas.redrawn_target(self.timeline, main, container, settings):
            self.target = redrawn
            return self._planned()
        if copying := targets.copying_target(main, self.videos.values(), container, settings):
            self.target = copying
            planned = self._planned()
            kinds = {type(run) for pick in planned for run in pick.runs}
            is_worthwhile = Copy in kinds or copying.codec in WIDELY_PLAYED
            if Encode not in kinds or (copying.can_encode and is_worthwhile):
                return planned
        self.target = targets.encoding_target(main, container, settings)
        return self._planned()

    def _planned(self) -> list[PlannedPick]:
        planned, self.shots = [], []
        for source, shots in groupby(self._shots, lambda shot: shot.clip.pick.source):
            copies = self.target.copies and self.videos[source].matches(self.target.main)
            with self._readers.borrow(source) as reader:
                planner = Planner(reader, copies, self.target.picture)
                for shot in shots:
                    pick = shot.clip.pick
                    if one := planner.plan(shot, self._monitor.check, self.target.fastest):
                        planned.append(one)
                        self.shots.append(shot)
                    else:
                        span = f"{format_time(pick.start, 3)}-{format_time(pick.end, 3)}"
                        self._monitor.notice(f"{source.path}: no frame begins in {span}")
        if not planned:
            raise VsumError(f"{self.picks[0].source.path}: the included segments hold no frame")
        return planned

    def _can_keep_layers(self, copies: list[Copy]) -> bool:
        """Only an MP4 or MOV describes a second layer, and its sets cannot be renumbered."""
        with self._readers.borrow(self.target.main.source) as main:
            is_described = bool(main.stream.disposition & Disposition.multilayer)
        headers = {(run.keyframe.extradata, run.keyframe.signature) for run in copies}
        return is_described and self.target.is_quicktime and len(headers) == 1

    def _encoders_in_memory(self) -> int:
        """Return how many encoders may run at once within the limits on memory."""
        pictures = self.target.picture, self.target.main.picture
        area = max(one.width * one.height for one in pictures)
        packets = max(len(source.index.ticks) for source in self.videos)
        return max(min(PIXELS_AT_ONCE // area, INDEXED_AT_ONCE // packets), 1)
