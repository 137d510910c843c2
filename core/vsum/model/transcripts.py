"""What is said in each segment, for showing beside it."""

from bisect import bisect_left
from collections.abc import Sequence

from vsum.model.segment import Segment
from vsum.model.source import Source
from vsum.model.subtitles import text_of


class Transcripts:
    """Creating one reads the track `words` of all the sources. After that it is quick."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._words = {source.number: source.track("words") for source in sources}

    def of(self, segment: Segment) -> str:
        """Return the words whose middles are in a segment."""
        words = self._words[segment.source.number]
        first, last = (
            bisect_left(words, time, key=lambda word: (word.start + word.end) / 2)
            for time in (segment.start, segment.end)
        )
        return text_of(words[first:last])
