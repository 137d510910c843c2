"""Grouping faces into people, by average linkage, without a table of every pair."""

from typing import NamedTuple

import numpy as np

import vsum

REACHES = 0.7, 0.85, 0.95
"""The distance within which each pass joins faces. Below 1: better split a person than join two."""
LONGEST_STEP = 6.0
"""Seconds between two frames over which a face is followed."""


class Groups(NamedTuple):
    """A mean and a spread are all that the mean squared distance between two groups needs."""

    means: vsum.Floats
    spreads: vsum.Floats
    """The mean squared distance of a group's faces from its mean."""

    def distances(self, vector: vsum.Floats, spread: float = 0.0) -> vsum.Floats:
        """Return the root mean square distance of each group's faces from a face, or a group."""
        squares = ((self.means - vector) ** 2).sum(axis=1)
        result: vsum.Floats = np.sqrt(squares + self.spreads + spread)
        return result


def groups_of(vectors: vsum.Floats, labels: vsum.Ints) -> Groups:
    sizes = np.bincount(labels)
    means = np.zeros((len(sizes), vectors.shape[1]), np.float32)
    np.add.at(means, labels, vectors / sizes[labels, None])
    return Groups(means, np.bincount(labels, ((vectors - means[labels]) ** 2).sum(axis=1)) / sizes)


def steps(
    vectors: vsum.Floats, boxes: vsum.Floats, times: vsum.Floats, reach: float
) -> list[tuple[int, int]]:
    """Pair each face with one in the same place of the frame before, if they are within reach."""
    pairs, before, now = [], list[int](), list[int]()
    for face in np.argsort(times, kind="stable").tolist():
        if now and times[face] > times[now[0]]:
            before, now = now, []
        centre = (boxes[face, :2] + boxes[face, 2:]) / 2
        for other in before:
            is_there = (boxes[other, :2] <= centre).all() and (centre <= boxes[other, 2:]).all()
            is_soon = times[face] - times[other] <= LONGEST_STEP
            if is_there and is_soon and np.linalg.norm(vectors[face] - vectors[other]) < reach:
                pairs.append((other, face))
                before.remove(other)
                break
        now.append(face)
    return pairs


def follow(
    vectors: vsum.Floats, boxes: vsum.Floats, times: vsum.Floats, reach: float = REACHES[-1]
) -> vsum.Ints:
    """Number the tracks: a face that stays in its place is one person, however its mood changes."""
    tracks = np.arange(len(vectors))
    for earlier, later in steps(vectors, boxes, times, reach):
        tracks[later] = tracks[earlier]
    _, firsts, numbers = np.unique(tracks, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[numbers]  # keep the order of the faces


def identify(vectors: vsum.Floats, frames: vsum.Ints, tracks: vsum.Ints | None = None) -> vsum.Ints:
    """Number the people. Put the clearest faces first. Two in one frame are never one person.

    A first pass joins only the surest pairs, so that an early mistake cannot drag a group away.
    """
    labels: vsum.Ints = np.arange(len(vectors)) if tracks is None else tracks
    for reach in REACHES if len(vectors) else ():
        labels = _merged(groups_of(vectors, labels), labels, frames, reach)[labels]
    return labels


def _merged(parts: Groups, labels: vsum.Ints, frames: vsum.Ints, reach: float) -> vsum.Ints:
    """Let each part join the nearest group so far that is within reach, or else start one."""
    seen_in: list[set[int]] = [set() for _ in parts.spreads]
    for label, frame in zip(labels.tolist(), frames.tolist(), strict=True):
        seen_in[label].add(frame)
    means, spreads = np.zeros_like(parts.means), np.zeros(len(seen_in))
    members: list[set[int]] = []
    result = np.zeros(len(seen_in), np.int64)
    for part, (mean, spread, own) in enumerate(zip(*parts, seen_in, strict=True)):
        count = len(members)
        distances = Groups(means[:count], spreads[:count]).distances(mean, spread)
        near = sorted(np.flatnonzero(distances < reach).tolist(), key=lambda n: distances[n])
        result[part] = group = next((n for n in near if members[n].isdisjoint(own)), count)
        if group == count:
            members.append(set())
        share, step = len(own) / (len(own) + len(members[group])), mean - means[group]
        spreads[group] += share * (spread - spreads[group] + (1 - share) * step @ step)
        means[group] += share * step
        members[group] |= own
    return result
