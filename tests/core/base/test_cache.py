import os
import pickle
import random

import numpy as np
import pytest

import vsum
from tests.scenes import film, pan, spoil
from vsum.analysis.footage import AnalysedFootage
from vsum.analysis.sampling import SampleJob, collect
from vsum.base.cache import Cache, cache_folder, cache_size, clear_cache
from vsum.engine import Engine
from vsum.media.measure.looks import Looker
from vsum.model import stops
from vsum.model.settings import Settings


@pytest.fixture
def clip(tmp_path, monkeypatch):
    monkeypatch.setattr(stops, "survey_spacing", lambda footage: 2.0)
    return film(tmp_path / "a.mp4", 24, lambda time: pan(time, int(time // 8.5)))


def listing(path, length=8, **choices):
    return vsum.cut_list_text(vsum.summarize(path, length, **choices))


def test_picks_do_not_depend_on_cores_or_on_what_the_cache_holds(clip):
    fresh = listing(clip, cache=False, jobs=1)
    assert not cache_folder().exists()
    listing(clip, 20, variant=1)
    assert listing(clip, jobs=3) == listing(clip) == fresh


def test_analysed_footage_is_not_decoded_again(clip, monkeypatch):
    first = listing(clip)
    monkeypatch.delattr(Looker, "looks")
    assert listing(clip) == first


def test_overlapping_inspections_sample_each_stop_once(clip, monkeypatch):
    sampled, sample = [], Looker.looks

    def counting(self, numbers):
        sampled.extend(self._stops.times[numbers])
        return sample(self, numbers)

    def reached(*growths):
        with Engine(Settings(cache=False)) as engine:
            footage = AnalysedFootage(engine, engine.open([clip]))
            first = footage.segments[0]
            return [footage.extend([(first, first.end + growth)]) for growth in growths]

    alone = reached(3) + reached(12)
    monkeypatch.setattr(Looker, "looks", counting)
    assert reached(3, 12) == alone
    on_stops = [time for time in sampled if time.is_integer()]
    assert 12 < len(on_stops) == len(set(on_stops))


def test_nothing_beyond_a_cut_is_inspected_for_a_pick_to_grow_into(clip):
    with Engine(Settings(cache=False)) as engine:
        footage = AnalysedFootage(engine, engine.open([clip]))
        first = footage.segments[0]
        assert footage.extend([(first, 22)]) == [8]
        assert max(first.evidence.survey.inspected) < 10


def test_footage_replaced_with_the_same_size_and_date_is_analysed_again(clip, tmp_path):
    dark = film(tmp_path / "b.mp4", 24, lambda time: spoil("dark", time)).read_bytes()
    assert "dark" not in listing(clip)
    before = clip.stat()
    with clip.open("r+b") as file:
        file.write(dark.ljust(before.st_size, b"\0"))
    os.utime(clip, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert clip.stat().st_size == before.st_size
    assert "dark" in listing(clip)


def test_damaged_entries_are_never_served(clip):
    first, generator = listing(clip), random.Random(0)
    for _ in range(4):
        for entry in cache_folder().rglob("*.npz"):
            data = bytearray(entry.read_bytes())
            at = generator.randrange(len(data))
            data[at] ^= 0xFF
            entry.write_bytes(generator.choice([data, data, data[:at], b""]) or b"x")
        assert listing(clip) == first


def test_no_single_damaged_byte_changes_an_entry():
    cache, entry = Cache(), {"a": np.arange(3), "b": np.ones(2)}
    cache.store("key", entry)
    (path,) = cache_folder().rglob("*.npz")
    whole = path.read_bytes()
    for at in range(len(whole)):
        for bit in (1, 64):
            path.write_bytes(whole[:at] + bytes([whole[at] ^ bit]) + whole[at + 1 :])
            if (loaded := cache.load("key")) is not None:
                np.testing.assert_equal(dict(loaded), entry)


def test_a_cache_that_cannot_be_written_does_not_stop_the_run(clip, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(clip))
    assert vsum.summarize(clip).picks


def test_pruning_keeps_what_was_used_last():
    cache = Cache()
    for number in range(5):
        cache.store(str(number), {"a": np.zeros(1000)})
        os.utime(cache_folder() / "analysis" / f"{number}.npz", (number, number))
    cache.load("0")
    cache.prune(20_000)
    assert [number for number in range(5) if cache.load(str(number))] == [0, 4]
    assert cache_size() <= 20_000


def test_cancelling_stops_the_survey_and_leaves_the_cache_sound(clip):
    monitor = vsum.Monitor(lambda stage, share: stage == "Surveying" and monitor.cancel())
    with pytest.raises(vsum.Cancelled):
        vsum.summarize(clip, monitor=monitor)
    assert listing(clip) == listing(clip, cache=False)


def test_a_sampling_job_and_its_result_can_be_pickled(clip):
    with Engine() as engine:
        source = engine.probe(clip)
        job = SampleJob(source, stops.Stops.of(source), np.array([0, 3]))
        (samples,) = collect(engine, [pickle.loads(pickle.dumps(job))], "")
    copy = pickle.loads(pickle.dumps(samples))
    assert copy.times.tolist() == [0, 3]
    assert copy.pictures().shape == (2, 180, 320, 3)


def test_clearing_spares_what_is_not_vsums(clip, tmp_path):
    cache_folder().parent.mkdir(parents=True)
    cache_folder().symlink_to(tmp_path)
    listing(clip)
    clear_cache()
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [clip]
    assert cache_folder().is_dir()


@pytest.mark.parametrize("kind", ["?", "u1", ">i2", "f2", "f8", "U3"])
def test_arrays_of_any_layout_come_back_as_they_were(kind):
    shapes = (), (0,), (0, 2), (5,), (2, 3, 4)
    entry = {str(shape): np.random.default_rng(0).integers(9, size=shape) for shape in shapes}
    entry = {name: array.astype(kind) for name, array in entry.items()}
    entry["transposed"] = entry["(2, 3, 4)"].T
    Cache().store("key", entry)
    for name, array in Cache().load("key").items():
        assert array.dtype == kind and np.array_equal(array, entry[name]) and array.flags.writeable
