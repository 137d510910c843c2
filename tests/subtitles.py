"""Footage with subtitles, for tests."""

import shutil
from fractions import Fraction

import av

from vsum.engine import Engine

MOV_TEXT_HEADER = b"[Script Info]\n[V4+ Styles]\nFormat: Name\nStyle: Default\n"


def clock(seconds):
    return f"00:{int(seconds // 60):02}:{seconds % 60:06.3f}".replace(".", ",")


def srt(cues):
    """`cues` are (start, end, text)."""
    return "".join(
        f"{n}\n{clock(start)} --> {clock(end)}\n{text}\n\n"
        for n, (start, end, text) in enumerate(cues, 1)
    )


def beside(video, folder, text, name="take.srt"):
    """Copy a video to `take.mp4`, with a subtitle file."""
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return shutil.copy(video, folder / "take.mp4")


def embedded(video, path, tracks, codec="subrip", shift=0):
    """Copy a video with text tracks, given as cues by language. All is `shift` seconds late."""
    with av.open(str(video)) as old, av.open(str(path), "w") as new:
        picture, packets = new.add_stream_from_template(old.streams.video[0]), []
        for packet in (packet for packet in old.demux(video=0) if packet.size):
            late = int(shift / packet.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts + late, packet.dts + late, picture
            packets.append(packet)
        for language, cues in tracks.items():
            if codec in ("mov_text", "ass"):
                stream = new.add_stream(codec)
                stream.codec_context.subtitle_header = MOV_TEXT_HEADER
                stream.codec_context.time_base = Fraction(1, 1000)
            else:
                stream = new.add_mux_stream(codec)
            stream.metadata["language"] = language
            for number, (start, end, text) in enumerate(cues):
                data = text if isinstance(text, bytes) else text.encode()
                heads = {"mov_text": len(data).to_bytes(2), "ass": b"%d,0,,,0,0,0,," % number}
                packet = av.Packet(heads.get(codec, b"") + data)
                packet.stream, packet.time_base = stream, Fraction(1, 1000)
                packet.pts = packet.dts = round(1000 * (start + shift))
                packet.duration = round(1000 * (end - start))
                packets.append(packet)
        new.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def track(path, name):
    """Return a track as (start, end, text), to a hundredth of a second."""
    spans = Engine().probe(path).track(name)
    return [(round(span.start, 2), round(span.end, 2), span.text) for span in spans]
