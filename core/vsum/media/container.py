"""Opening footage: always as a plain local file, and never for writing."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import av
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.packet import Packet
from av.stream import Discard, Disposition, Stream
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from vsum.errors import VsumError

# Real containers and bare streams only: a playlist would open other files or URLs, and the
# image and text demuxers would read `%d` as a pattern or draw a text file as video.
DEMUXERS = (
    "mov,matroska,mpegts,mpeg,avi,flv,asf,mxf,ogg,dv,nut,ivf,gif,rm,wtv,yuv4mpegpipe,"
    "h264,hevc,obu,av1,m4v,mpegvideo,vc1,dnxhd,mjpeg,wav,mp3,flac,aac,aiff"
)


def open_container(path: Path) -> InputContainer:
    options = {"protocol_whitelist": "file", "format_whitelist": DEMUXERS}
    try:
        return av.open(f"file:{path}", container_options=options, metadata_errors="replace")
    except OSError as error:
        raise VsumError(f"{path}: {error.strerror}") from error
    except av.FFmpegError as error:
        raise VsumError(f"{path}: {_why_unreadable(path)}") from error


def _why_unreadable(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(12)
    if not head:
        return "the file is empty"
    if head[4:8] == b"ftyp":
        return "the MP4 index is missing or damaged; the recording or the copy was cut short"
    return "not a video file"


def main_video(container: InputContainer, path: Path) -> VideoStream:
    """Return the picture that a player shows: not cover art or a thumbnail track."""
    best = container.streams.best("video")
    if not isinstance(best, VideoStream) or best.disposition & Disposition.attached_pic:
        cause = "has sound but no video" if container.streams.audio else "has no video"
        raise VsumError(f"{path}: {cause}")
    if not best.codec_context:
        raise VsumError(f"{path}: its video codec cannot be decoded")
    return best


def playable_audio(container: InputContainer) -> list[AudioStream]:
    return [stream for stream in container.streams.audio if stream.codec_context]


def read_only(container: InputContainer, *wanted: Stream) -> None:
    """Make the demuxer skip the bytes of every other stream."""
    numbers = {stream.index for stream in wanted}
    for stream in container.streams:
        stream.discard = Discard.default if stream.index in numbers else Discard.all


def demux(container: InputContainer, stream: VideoStream) -> Iterator[Packet[VideoStream]]:
    """Yield the real packets from here on, up to the end or to damage that stops the demuxer."""
    try:
        yield from (packet for packet in container.demux(stream) if packet.size)
    except av.FFmpegError:
        return


def decode(stream: VideoStream, packet: Packet[VideoStream] | None) -> list[VideoFrame]:
    """Decode a packet, or drain the decoder with None. A damaged packet gives no frames."""
    try:
        return stream.decode(packet)
    except av.FFmpegError:
        return []
