from tests.yard import Visit, film_yard


def test_a_region_drawn_by_keyboard_limits_the_events(use, tmp_path):
    yard = film_yard(tmp_path / "yard.mp4", 14, [Visit(2, 4, top=4), Visit(9, 11, top=50)])

    async def scene(user):
        assert len(user.picks) == 2
        await user.press(
            "z", "i", *["left"] * 6, *["up"] * 6, "tab", *["right"] * 6, *["up"] * 7, "K"
        )
        assert "--ignore 0,0,1,0.39" in user.screen
        before = user.review
        await user.press("enter")
        await user.wait(lambda: user.panes and user.review is not before and not user.is_busy)
        assert [round(start) for start, _ in user.picks] == [8]

    app = use(scene, [yard], wishes={"events": True}, has_usual_rankers=True)
    assert app.written == ["to watch those regions again: --events --ignore 0,0,1,0.39"]

    async def next_day(user):
        assert [round(start) for start, _ in user.picks] == [8]
        await user.press("z", "x")
        before = user.review
        await user.press("enter")
        await user.wait(lambda: user.panes and user.review is not before and not user.is_busy)

    async def without_it(user):
        assert len(user.picks) == 2

    for later in (next_day, without_it):
        use(later, [yard], wishes={"events": True}, has_usual_rankers=True)
