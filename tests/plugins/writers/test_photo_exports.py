"""Photos, as still pictures in the formats that editors open."""

from xml.etree import ElementTree

import av
import pytest
from PIL import Image

import vsum
from tests.photos import photo
from tests.scenes import SIZE, view
from tests.videos import make_video


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """A photo that is stored on its side, and dissolves into a second of video at 25 fps."""
    folder = tmp_path_factory.mktemp("photos")
    turned = Image.fromarray(view(1)).resize((640, 360)).rotate(90, expand=True)
    still = photo(folder / "a & b.jpg", turned, orientation=6)
    take = make_video(folder / "c.mp4", 1, size=SIZE, rate=25, draw=lambda _: view(2))
    (listed := folder / "list.csv").write_text(f"0,3,{still}\n0,1,{take}\n")
    return vsum.summarize(listed, transition="dissolve", cache=False)


def test_melt_shows_a_photo_upright_in_the_format_of_the_video(film, render):
    with av.open(str(render(film))) as container:
        pictures = [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]
    assert len(pictures) == 100
    for number, scene in ((0, 1), (70, 1), (99, 2)):
        assert abs(pictures[number].astype(int) - view(scene)).mean() < 8


def test_other_editors_get_a_still(film, tmp_path):
    otio = pytest.importorskip("opentimelineio")
    for name in ("a.fcpxml", "a.xml", "a.otio"):
        film.write(tmp_path / name)
    final_cut, premiere = (ElementTree.parse(tmp_path / name) for name in ("a.fcpxml", "a.xml"))
    spine = final_cut.find(".//spine")
    assert [one.tag for one in spine] == ["video", "transition", "asset-clip"]
    assert final_cut.find(f".//asset[@id='{spine[0].get('ref')}']").get("duration") == "0s"
    item = premiere.find(".//clipitem")
    assert [item.findtext(name) for name in ("stillframe", "end", ".//width")] == [
        "TRUE",
        "75",
        "640",
    ]
    assert otio.adapters.read_from_file(str(tmp_path / "a.otio")).duration().to_seconds() == 4
