import json

import av


def test_the_write_dialog_makes_a_film_whose_choices_the_review_keeps(use, tmp_path):
    async def choose(user):
        before = user.panes.filmstrip.drawing
        await user.press("w", *"out.json", "tab", *"aspect", "enter", *"wide", "enter")
        assert "--aspect wide" in user.screen
        await user.press("ctrl+u", *"1:1", "enter", *"share:", "enter", *"30K", "enter")
        assert "needs at least" in user.screen
        await user.press("escape", *"title", "enter", *"[b]A", "enter", "escape")
        assert "As a film: aspect 1:1, title [b]A" in user.screen
        await user.press("enter")
        await user.wait(lambda: user.panes.film and user.panes.filmstrip.drawing != before)
        assert "a film" in user.screen

    async def resume(user):
        await user.press("F", *"title", "enter", "ctrl+u", "enter", "escape")
        await user.press("w", *"out.mp4", "enter")

    use(choose, length="4")
    timeline = json.loads((tmp_path / "out.json").read_text())["timeline"]
    assert timeline["choices"] == {"aspect": "1:1", "title": "[b]A"}
    use(resume, length="4")
    with av.open(str(tmp_path / "out.mp4")) as container:
        frame = next(container.decode(video=0))
    assert frame.width == frame.height
