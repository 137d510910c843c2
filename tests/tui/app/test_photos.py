from tests.photos import photo


def test_photos_are_shown_and_their_review_is_resumed(use, tmp_path):
    for seed in range(3):
        photo(tmp_path / "trip" / f"{seed}.jpg", seed, f"10:0{seed}:00")
    seen = []

    async def scene(user):
        if not seen:
            await user.wait(lambda: "▀" in user.screen or "▄" in user.screen)
            await user.press("space")
        seen.append([pick.source.path.name for pick in user.review.summary().picks])

    for _ in range(2):
        use(scene, [tmp_path / "trip"], length="9", wishes={"photos": True})
    assert seen == [["1.jpg", "2.jpg"]] * 2
