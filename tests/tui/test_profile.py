from vsum_plugins.personal.profile.store import Profile


def test_a_profile_is_learned_listed_inspected_and_deleted(vsum_command, demo):
    assert "no profiles" in vsum_command("profile").out
    wishes = ["--keep", "1-4", "--keep", "14-17", "--drop", "22-25", "--profile", "Zoë [b]"]
    assert vsum_command("list", demo, "--ranker", "baseline", *wishes).status == 0
    assert vsum_command("profile", "list").out == "zoë [b]  2 kept, 1 dropped\n"
    assert "dropped  demo.mp4@0:22.0-0:25.0" in vsum_command("profile", "inspect", "ZOË [b]").out
    assert vsum_command("cache", "--clear").status == 0
    assert vsum_command("profile", "delete", "zoë [b]").status == 0
    assert "no profiles" in vsum_command("profile").out


def test_a_damaged_profile_is_listed_and_can_be_deleted(vsum_command):
    path = Profile("old").path
    path.parent.mkdir(parents=True)
    path.write_text("{")
    assert "not valid JSON" in vsum_command("profile").out
    assert vsum_command("profile", "inspect", "old").status == 1
    assert "the profiles are: old" in vsum_command("profile", "delete", "odl").err
    assert vsum_command("profile", "delete", "old").status == 0
    assert not path.exists()


def test_a_name_is_never_a_path(vsum_command, tmp_path):
    (tmp_path / "other.json").touch()
    assert vsum_command("profile", "delete", tmp_path / "other").status == 2
    assert (tmp_path / "other.json").exists()
