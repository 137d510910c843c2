"""A smart-cut summary plays and seeks in Chromium, with the right picture beside each join."""

import base64
import json
import os
import queue
import shutil
import signal
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.core.media.checking import write
from tests.videos import BITS, make_video

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
FLAGS = """--headless --no-sandbox --disable-gpu --mute-audio --no-first-run
--disable-background-networking"""
PAGE = """<video muted></video><canvas width=160 height=96></canvas><script>
const video = document.querySelector("video");
const canvas = document.querySelector("canvas").getContext("2d", {willReadFrequently: true});
const event = name => new Promise(done => video.addEventListener(name, done, {once: true}));
const pause = () => new Promise(done => setTimeout(done, 10));
const painted = () =>
  new Promise(done => video.requestVideoFrameCallback((_, frame) => done(frame.mediaTime)));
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
(async () => {
  video.src = URL.createObjectURL(await (await fetch("data:video/mp4;base64,VIDEO")).blob());
  await event("loadeddata");
  const played = [], sought = [], ended = event("ended");
  let onScreen;
  (async () => {
    for (;;) {
      onScreen = Math.round(30 * await painted());
      if (!video.paused) played.push(number());
    }
  })();
  for (const frame of FRAMES) {
    video.currentTime = (frame + 0.5) / 30;
    await event("seeked");
    for (let tries = 0; onScreen != frame && tries < 200; tries++) await pause();
    sought.push(number());
  }
  video.currentTime = 0;
  await event("seeked");
  for (let tries = 0; onScreen && tries < 200; tries++) await pause();
  await video.play();
  await ended;
  for (let tries = 0; onScreen != Math.max(...FRAMES) && tries < 200; tries++) await pause();
  report({played, sought, duration: video.duration, last: number()});
})();
</script>"""


def watch(path, frames, profile):
    """Seek to each of some frames, then play to the end, and return what was seen."""
    page = PAGE.replace("BITS", str(BITS)).replace("FRAMES", json.dumps(frames))
    page = page.replace("VIDEO", base64.b64encode(path.read_bytes()).decode())
    results = queue.Queue()

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *details):
            pass

        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(page.encode())

        def do_POST(self):
            results.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        address = f"http://127.0.0.1:{server.server_port}/"
        command = [CHROMIUM, *FLAGS.split(), offline, f"--user-data-dir={profile}", address]
        with subprocess.Popen(
            command, stderr=subprocess.DEVNULL, start_new_session=True
        ) as browser:
            try:
                return results.get(timeout=60)
            finally:
                os.killpg(browser.pid, signal.SIGKILL)
                server.shutdown()


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_chromium_plays_and_seeks_across_every_join(tmp_path):
    closed = make_video(tmp_path / "a.mp4", 2, bframes=3, params="cabac=0:ref=3")
    opened = make_video(tmp_path / "b.mp4", 2, first=100, bframes=3, gop=16, open_gop=True)
    picks = (closed, 7 / 30, 43 / 30), (opened, 9 / 30, 47 / 30), (closed, 1, 50 / 30)
    wanted = [*range(7, 43), *range(109, 147), *range(30, 50)]
    note, _ = write(out := tmp_path / "out.mp4", *picks)
    assert 60 < int(note.partition("%")[0]) < 100
    frames = list(range(len(wanted)))[::-1]  # backwards, so that each is a real seek
    seen = watch(out, frames, tmp_path / "profile")
    assert "error" not in seen
    assert seen["sought"] == wanted[::-1]
    assert seen["duration"] == pytest.approx(len(wanted) / 30, abs=0.03)
    assert seen["last"] == wanted[-1]
    rest = iter(wanted)  # a busy machine may skip frames, but never shows one out of turn
    played = [
        now
        for before, now in zip([None, *seen["played"]], seen["played"], strict=False)
        if now != before
    ]
    assert all(number in rest for number in played)
