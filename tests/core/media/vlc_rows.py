"""`vlc_rows.py OPTIONS VIDEO...` plays videos in VLC, and prints a row of each picture shown."""

import ctypes
import json
import sys
import time
from ctypes.util import find_library

WIDTH, HEIGHT, ENDED = 160, 96, 6
Pointer = ctypes.c_void_p


def rows_shown(vlc, instance, path):
    """Also return how many outputs showed them."""
    pixels, rows, outputs = ctypes.create_string_buffer(4 * WIDTH * HEIGHT), [], [0]
    number = ctypes.POINTER(ctypes.c_uint)

    @ctypes.CFUNCTYPE(ctypes.c_uint, Pointer, Pointer, number, number, number, number)
    def open_output(_, chroma, width, height, pitches, lines):
        ctypes.memmove(chroma, b"RV32", 4)
        width[0], height[0], pitches[0], lines[0] = WIDTH, HEIGHT, 4 * WIDTH, HEIGHT
        outputs.append(len(rows))
        return 1

    @ctypes.CFUNCTYPE(Pointer, Pointer, ctypes.POINTER(Pointer))
    def lock(_, planes):
        planes[0] = ctypes.addressof(pixels)

    @ctypes.CFUNCTYPE(None, Pointer, Pointer)
    def show(*_):
        rows.append(list(pixels.raw[4 * WIDTH * (HEIGHT // 8) + 1 :: 4][:WIDTH]))

    media = Pointer(vlc.libvlc_media_new_path(instance, path.encode()))
    player = Pointer(vlc.libvlc_media_player_new_from_media(media))
    vlc.libvlc_video_set_callbacks(player, lock, None, show, None)
    vlc.libvlc_video_set_format_callbacks(player, open_output, None)
    vlc.libvlc_media_player_play(player)
    while vlc.libvlc_media_player_get_state(player) < ENDED:
        time.sleep(0.05)
    vlc.libvlc_media_player_stop(player)
    return rows, len({*outputs} - {len(rows)})


def main(options, *paths):
    vlc, words = ctypes.CDLL(find_library("vlc")), options.encode().split()
    for name in ("new", "media_new_path", "media_player_new_from_media"):
        getattr(vlc, f"libvlc_{name}").restype = Pointer
    instance = Pointer(vlc.libvlc_new(len(words), (ctypes.c_char_p * len(words))(*words)))
    print(json.dumps([rows_shown(vlc, instance, path) for path in paths]))


if __name__ == "__main__":
    main(*sys.argv[1:])
