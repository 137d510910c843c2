"""Seeded random keys, clicks and resizes. Set VSUM_FUZZ_SEEDS for a longer run."""

import os
import random

import pytest
from textual import events
from textual.geometry import Size

from vsum_tui.app.keys import COMMANDS
from vsum_tui.app.review.screen import ReviewScreen

SEEDS = range(int(os.environ.get("VSUM_FUZZ_SEEDS", 1)))
LEFT_OUT = {"q", "w"}  # they would end the app, or write video
KEYS = [key for one in COMMANDS.values() for key in one.key.split(",") if key not in LEFT_OUT]
KEYS += ["enter", "escape"] * 6 + ["tab", "backspace", "ctrl+a", "y", "5", "é"]
SIZES = [(80, 24), (60, 15), (116, 36), (9, 4), (1, 1)]


def random_events(rng, size):
    kind = rng.random()
    if kind < 0.8:
        return [rng.choice(KEYS)]
    if kind < 0.85:
        size = Size(*rng.choice(SIZES))
        return [events.Resize(size, size)]
    x, y = rng.randrange(size.width), rng.randrange(size.height)
    if y == size.height - 1 and (x > size.width // 2 or size.width < 80):
        return []  # the footer has Write and Quit there
    click = [events.MouseDown, events.MouseUp]
    kinds = rng.choice([click, click * 2, [events.MouseScrollDown], [events.MouseMove]])
    return [one(None, x, y, 0, 0, 1, False, False, False) for one in kinds]


@pytest.mark.parametrize("seed", SEEDS)
def test_no_input_crashes_the_app_or_stops_it_answering(use, seed):
    rng = random.Random(seed)

    async def scene(user):
        for _ in range(12):
            burst = [random_events(rng, user.app.size) for _ in range(rng.randint(1, 8))]
            await user.rush(*(event for some in burst for event in some))
            await user.pilot.pause(rng.choice([0, 0, 0.03]))
        await user.pilot.resize_terminal(80, 24)
        await user.press("escape")
        while not isinstance(user.app.screen, ReviewScreen):
            await user.press("escape")
        await user.press("p")
        assert "pinned the segment" in user.screen

    assert use(scene, size=SIZES[1]).return_code is None
