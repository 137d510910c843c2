"""Playing a video in programs with demuxers of their own, and reading each frame's number."""

import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
from ctypes.util import find_library
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import groupby
from pathlib import Path

import numpy as np

from tests.videos import BITS, number_in

WIDTH, HEIGHT = 160, 96
H264, HEVC = "avc1.64001f", "hvc1.1.6.L93.B0"
VLC = find_library("vlc")
GSTREAMER = shutil.which("gst-launch-1.0")
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
# Late frames are still shown, so that a busy machine changes nothing.
VLC_OPTIONS = """-q --aout=dummy --no-osd --avcodec-hw=none --no-metadata-network-access
--no-drop-late-frames --no-skip-frames --no-avcodec-hurry-up"""
CHROMIUM_FLAGS = """--headless --no-sandbox --disable-gpu --mute-audio --no-first-run
--disable-background-networking"""
FIREFOX_SETTINGS = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.preonboarding.enabled": False,
    "termsofuse.bypassNotification": True,
    "media.autoplay.default": 0,
}
PAGE = """<video muted></video><canvas width=160 height=96></canvas><script>
const video = document.querySelector("video");
const canvas = document.querySelector("canvas").getContext("2d", {willReadFrequently: true});
const event = name => new Promise(done => video.addEventListener(name, done, {once: true}));
const pause = () => new Promise(done => setTimeout(done, 10));
function number() {
  canvas.drawImage(video, 0, 0, 160, 96);
  const row = canvas.getImageData(0, 12, 160, 1).data;
  let sum = 0;
  for (let bit = 0; bit < BITS; bit++)
    sum += (row[4 * Math.floor((bit + 0.5) * 160 / BITS)] > 128) << bit;
  return sum;
}
const report = result => fetch("/", {method: "POST", body: JSON.stringify(result)});
window.onunhandledrejection = fault => report({error: String(fault.reason)});
video.onerror = () => report({error: video.error.message});
async function shown(wanted) {
  for (let tries = 0; number() != wanted && tries < 200; tries++) await pause();
  return number();
}
(async () => {
  const results = [];
  for (const [name, [type, seeks]] of VIDEOS.entries()) {
    if (!video.canPlayType(`video/mp4; codecs="${type}"`)) continue;
    video.src = URL.createObjectURL(await (await fetch(name)).blob());
    await event("loadeddata");
    const played = [], sought = [];
    for (const [time, wanted] of seeks) {
      video.currentTime = time;
      await event("seeked");
      sought.push(await shown(wanted));
    }
    const ended = event("ended"), watch = setInterval(() => played.push(number()), 4);
    played.push(number());
    await video.play();
    await ended;
    played.push(await shown(seeks[0][1]));
    clearInterval(watch);
    results.push({played, sought, duration: video.duration});
  }
  report({results});
})();
</script>"""


def in_gstreamer(path):
    """Return the numbers shown."""
    form = f"video/x-raw,format=GRAY8,width={WIDTH},height={HEIGHT}"
    steps = "decodebin", "videoconvert", "videoscale", form, "fdsink"
    command = [GSTREAMER, "-q", "filesrc", f"location={path}", *" ! ".join(["", *steps]).split()]
    pixels = subprocess.run(command, capture_output=True, check=False, timeout=60).stdout
    return list(map(number_in, np.frombuffer(pixels, np.uint8).reshape(-1, HEIGHT, WIDTH)))


def in_vlc(*paths, options=VLC_OPTIONS):
    """Return, for each video, the numbers shown and how often the picture's output was opened.

    VLC gets a process of its own, since it has its own FFmpeg.
    """
    command = [sys.executable, Path(__file__).with_name("vlc_rows.py"), options, *map(str, paths)]
    printed = subprocess.run(command, capture_output=True, check=True, timeout=300).stdout
    return [
        (_changes(number_in(np.array([row])) for row in rows), starts)
        for rows, starts in json.loads(printed)
    ]


def in_browser(browser, videos, profile):
    """Seek to each frame of each `(path, times, numbers)`, backwards, and then play it through.

    A video whose codec the browser lacks is left out.
    """
    seeks = [
        (HEVC if b"hvcC" in path.read_bytes() else H264, [*zip(times, numbers, strict=True)][::-1])
        for path, times, numbers in videos
    ]
    page = PAGE.replace("BITS", str(BITS)).replace("VIDEOS", json.dumps(seeks))
    files = {f"/{number}": video[0].read_bytes() for number, video in enumerate(videos)}
    reports = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *details):
            pass

        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "video/mp4" if self.path in files else "text/html")
            self.end_headers()
            self.wfile.write(files.get(self.path, page.encode()))

        def do_POST(self):
            reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        command = [*_browser_command(browser, profile), f"http://127.0.0.1:{server.server_port}/"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, start_new_session=True, **quiet) as process:
            try:
                report = reports.get(timeout=60 * len(videos))
            finally:
                os.killpg(process.pid, signal.SIGKILL)
                server.shutdown()
    assert "error" not in report, report
    return [{**seen, "played": _changes(seen["played"])} for seen in report["results"]]


def _browser_command(browser, profile):
    if browser == CHROMIUM:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        return [browser, *CHROMIUM_FLAGS.split(), offline, f"--user-data-dir={profile}"]
    profile.mkdir()
    lines = (f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in FIREFOX_SETTINGS.items())
    (profile / "user.js").write_text("".join(lines))
    return [browser, "--headless", "--no-remote", "--profile", str(profile)]


def _changes(numbers):
    return [number for number, _ in groupby(numbers)]
