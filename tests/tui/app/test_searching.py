from tests import search_model
from tests.plugins.personal.scenes import film


def test_a_search_goes_to_each_moment_and_describes_the_segments(use, tmp_path, monkeypatch):
    reel = film(tmp_path / "reel.mp4", [0, 1, 2, 1])

    async def scene(user):
        await user.press("/", *"green", "enter")
        assert "vsum models get search" in " ".join(user.screen.split())
        search_model.install(monkeypatch)
        await user.press("]")
        assert "nothing is found yet" in user.screen and "[green]" not in user.screen
        await user.press("/", "enter")
        assert "'green': 1 of 2" in user.screen and 6 <= user.current.start < 12
        assert "[green]" in user.screen and "shows  green" in user.screen
        await user.press("]")
        assert "2 of 2" in user.screen and user.current.start >= 18
        await user.press("/", *"zebra", "enter")
        assert "nothing in the footage shows 'zebra'" in user.screen

    use(scene, [reel], size=(120, 36))
