"""Songs whose beats are known: MIDI files, and the styles of the accompanist MMA, played loosely.

Needs the `mma` program, and the packages mido and tinysoundfont.
"""

import re
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import mido
import numpy as np
import tinysoundfont
from scipy import signal

RATE, DRUMS, LEAD = 16000, 9, 15
CHORDS = "C", "C", "F", "G", "Am", "Dm", "Em", "G7", "Bb", "D7", "Cm", "Ab", "FM7", "E7"
LEADS = 52, 53, 54, 85, 65, 40, 73, 0, 24, 56, 22, 81
SLOW, FAST = "slow|ballad|lullaby|hymn|bolero", "fast|bebop|quick|jive|vien|charl|samba|salsa|mambo"


class Score(NamedTuple):
    notes: np.ndarray
    """Rows of start and end in beats, channel, key, velocity and program."""
    meter: int
    tempo: float


def read_midi(path):
    """Return None unless it keeps to its grid, in 2/4, 3/4 or 4/4 throughout."""
    try:
        song = mido.MidiFile(path, clip=True)
    except (mido.KeySignatureError, EOFError, OSError):
        return None
    tick, notes, held = 0, [], {}
    programs, volumes, meters, tempos = [0] * 16, [100] * 16, set(), [120]
    for event in mido.merge_tracks(song.tracks, skip_checks=True):
        tick += event.time
        beat = tick / song.ticks_per_beat
        if event.type == "time_signature":
            meters.add((event.numerator, event.denominator))
        elif event.type == "set_tempo" and len(notes) < 50:
            tempos.append(mido.tempo2bpm(event.tempo))
        elif event.type == "program_change":
            programs[event.channel] = event.program
        elif event.type == "control_change" and event.control == 7:
            volumes[event.channel] = event.value
        elif event.type in ("note_on", "note_off"):
            channel = event.channel
            if note := held.pop((channel, event.note), None):
                note[1] = beat
            if event.type == "note_on" and event.velocity:
                velocity = event.velocity * volumes[channel] / 110
                notes.append([beat, beat + 1, channel, event.note, velocity, programs[channel]])
                held[channel, event.note] = notes[-1]
    (meter, unit), *others = meters or [(4, 4)]
    if others or unit != 4 or meter not in (2, 3, 4) or len(notes) < 100:
        return None
    sixteenths = np.bincount(np.round(np.array(notes)[:, 0] * 8).astype(int) % 8, minlength=8)
    is_on_grid = sixteenths[0] > 0.25 * len(notes) and sixteenths[0] > 0.7 * sixteenths.max()
    return Score(np.array(notes), meter, tempos[-1]) if is_on_grid else None


def accompany(style, rng):
    """Play random chords in the grooves of one of MMA's style files."""
    text = style.read_text(errors="replace")
    grooves = re.findall(r"(?im)^\s*DefGroove\s+(\S+)", text)
    grooves = [one for one in grooves if not re.search("(?i)intro|end|fill", one)]
    meter = re.search(r"(?im)^\s*Time\s+([34])\b", text)
    if not grooves or not meter or re.search(r"68|128|metronome|none", style.stem):
        return None
    lines = [f"RndSeed {rng.integers(10**6)}", f"Use {style}"]
    for _ in range(5):
        bars = [" / ".join(rng.choice(CHORDS, 1 + (rng.random() < 0.15))) for _ in range(8)]
        lines += [f"Groove {rng.choice(grooves)}", *np.repeat(bars, rng.choice([1, 1, 2]))[:8]]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "song.mma").write_text("\n".join(lines) + "\n")
        failed = subprocess.run(["mma", "song.mma"], cwd=folder, capture_output=True).returncode
        score = None if failed else read_midi(Path(folder, "song.mid"))
    tempo = 78 if re.search(SLOW, style.stem) else 172 if re.search(FAST, style.stem) else 116
    return score and score._replace(meter=int(meter[1]), tempo=tempo)


class Band:
    def __init__(self, soundfonts, rng):
        self.rng, self.synths = rng, [tinysoundfont.Synth(-12, RATE) for _ in soundfonts]
        for synth, font in zip(self.synths, soundfonts, strict=True):
            synth.sfload(str(font), max_voices=48)

    def perform(self, score, seconds, *, has_beat=True):
        """Return the sound of an excerpt, the times of its beats, and their places in the bar."""
        rng, last = self.rng, int(score.notes[:, 0].max())
        period = 60 / np.clip(score.tempo * np.exp(rng.normal(0, 0.17)), 58, 205)
        drift = np.cumsum(rng.normal(0, rng.choice([0, 0, 0.003, 0.012]), last + 2))
        periods = period * np.exp(drift - drift.mean() + rng.normal(0, drift.std() / 3, last + 2))
        beats = np.cumsum(periods)
        beats -= rng.uniform(0, max(beats[-1] - seconds, 0.1)) * (rng.random() < 0.85)
        notes = self._arranged(score, last)
        if not has_beat:
            notes = notes[rng.random(len(notes)) < rng.uniform(0.05, 0.6)]
            chords = np.unique(notes[:, 0].round(1), return_inverse=True)[1]
            notes[:, :2] += rng.uniform(-2, 2, len(notes))[chords, None]
        notes[:, :2] = np.interp(notes[:, :2], np.arange(len(beats)), beats)
        notes[:, :2] += rng.normal(0, rng.uniform(0.001, 0.014), (len(notes), 1))
        sound = self._played(notes[(notes[:, 1] > 0) & (notes[:, 0] < seconds)], seconds)
        heard = np.flatnonzero((beats >= 0) & (beats < min(seconds, beats[last])) & has_beat)
        return self.recorded(sound), beats[heard], heard % score.meter

    def _arranged(self, score, last):
        """Change the key, the swing, the instruments and their balance, and add a soloist."""
        rng, notes = self.rng, score.notes.copy()
        if rng.random() < 0.65:
            steps = rng.choice(
                [0.25, 0.5, 1, 1.5, 2, 3], 2 * last, p=[0.1, 0.4, 0.25, *[1 / 12] * 3]
            )
            starts = np.cumsum(steps)
            starts = np.where(
                rng.random(len(steps)) < 0.5, starts.round(), (2 * starts).round() / 2
            )
            starts = np.unique(starts) + rng.normal(0.02, 0.06, len(np.unique(starts)))
            keys = rng.choice([0, 2, 4, 5, 7, 9, 12], len(starts) - 1) + rng.choice(
                [48, 60, 60, 72]
            )
            solo = np.broadcast_arrays(starts[:-1], starts[1:], LEAD, keys, 115, rng.choice(LEADS))
            notes = np.vstack([notes, np.transpose(solo)[rng.random(len(keys)) < 0.85]])
        if rng.random() < 0.12:
            whole, part = np.divmod(notes[:, :2], 1)
            notes[:, :2] = whole + np.interp(part, [0, 0.5, 1], [0, rng.uniform(0.56, 0.68), 1])
        channels, is_drum = notes[:, 2].astype(int), notes[:, 2] == DRUMS
        notes[:, 3] += rng.integers(-5, 7) * ~is_drum
        swapped = (rng.random(16) < 0.3)[channels]
        programs = np.where(
            notes[:, 5] // 8 == 4, 32 + rng.integers(8), rng.integers(0, 96, 16)[channels]
        )
        notes[:, 5] = np.where(
            is_drum,
            rng.choice([0, 8, 16, 24, 25, 32, 40]),
            np.where(swapped, programs, notes[:, 5]),
        )
        parts = np.where(is_drum, 16 + notes[:, 3], channels).astype(int)
        notes[:, 4] *= np.exp(rng.normal(0, 0.25, 144)[parts] + rng.normal(0, 0.1, len(notes)))
        notes[:, 4] *= np.where(is_drum, rng.choice([0, 0, 0.6, 1, 1, 1.4]), 1)
        kept = (rng.random(144) > 0.12)[parts] & (notes[:, 4] >= 1)
        return notes[kept] if kept.sum() > 50 else score.notes.copy()

    def _played(self, notes, seconds):
        synth, count = self.rng.choice(self.synths), round(seconds * RATE)
        synth.sounds_off()
        for channel, program in dict(notes[:, [2, 5]].astype(int).tolist()).items():
            synth.program_change(channel, program, channel == DRUMS)
            synth.set_tuning(channel, self.rng.normal(0, 0.1))
        samples = (notes[:, :2].clip(0, seconds) * RATE // 32 * 32).astype(int).tolist()
        parts = notes[:, 2:5].clip(0, 127).astype(int).tolist()
        events = [
            (start, velocity, *note)
            for (start, _), (*note, velocity) in zip(samples, parts, strict=True)
        ]
        events += [
            (max(end - 32, start + 320), 0, *note)
            for (start, end), (*note, _) in zip(samples, parts, strict=True)
        ]
        blocks, at = [], 0
        for time, velocity, channel, key in sorted([*events, (count, 0, 0, 0)]):
            if time > at:
                blocks.append(np.frombuffer(synth.generate_simple(time - at), np.float32))
                at = time
            synth.noteon(channel, key, velocity) if velocity else synth.noteoff(channel, key)
        return np.concatenate(blocks).reshape(-1, 2).mean(axis=1)[:count]

    def recorded(self, sound):
        """Add what MIDI lacks: consonants, a room, a microphone's colour, hiss and overdrive."""
        rng, count = self.rng, len(sound)
        sound = sound / (sound.std() + 1e-9)
        hiss = rng.standard_normal(count, np.float32)
        for start in rng.integers(0, count - 3000, rng.choice([0, 10, 50])):
            size = rng.integers(500, 3000)
            burst = np.diff(hiss[start : start + size + 1]) * np.hanning(size)
            sound[start : start + size] += rng.uniform(0, 0.4) * burst
        room = rng.normal(size=RATE) * np.exp(-np.arange(RATE) / RATE / rng.uniform(0.04, 0.3))
        room *= rng.uniform(0, 1) ** 1.5 / np.linalg.norm(room)
        room[0] = 1
        colour = signal.firwin2(
            255, [0, 0.01, 0.03, 0.1, 0.25, 0.5, 1], np.exp(rng.normal(0, 0.6, 7))
        )
        sound = signal.oaconvolve(sound, np.convolve(room, colour).astype(np.float32))[127:][:count]
        sound = sound / (sound.std() + 1e-9) + hiss * 10 ** rng.uniform(-3, -1.2)
        return (0.3 * np.tanh(sound * rng.uniform(0.1, 0.8))).astype(np.float32)
