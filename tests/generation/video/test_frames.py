import hashlib
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import av
import numpy as np
import pytest
from conftest import refused, run
from hypothesis import given
from hypothesis import strategies as st

import svlta
from svlta.generation.activity.vocabulary import ROOMS
from svlta.generation.corpus.reader import Corpus
from svlta.generation.simulator.drawing import stage
from svlta.generation.simulator.drawing.visibility import WHOLE_FRAME

SMALL = (112, 84)


def digest(row):
    return hashlib.sha256(svlta.frames(row, np.linspace(0, row["duration"], 5), SMALL).tobytes()).hexdigest()


def test_a_frame_does_not_depend_on_what_was_drawn_before(rows):
    asked = [(row, time) for row in rows[:25] for time in np.linspace(0, row["duration"], 6)]
    first = [svlta.frames(row, [time], SMALL) for row, time in asked]
    for index in np.random.default_rng(0).permutation(len(asked)):
        svlta.frames(rows[index], [1], (64 + 2 * (index % 7), 48))
        assert np.array_equal(svlta.frames(asked[index][0], [asked[index][1]], SMALL), first[index])


def test_threads_and_other_processes_draw_the_same(rows, tmp_path):
    expected = [digest(row) for row in rows[:12]]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(digest, rows[:12])) == expected
    (tmp_path / "rows.json").write_text(json.dumps(rows[:12][::-1]))
    program = "import json, test_frames; print(*map(test_frames.digest, json.load(open('rows.json'))))"
    path = {"PYTHONPATH": os.pathsep.join(sys.path)}
    digests = run(sys.executable, "-c", program, cwd=tmp_path, env=path).stdout.split()
    assert digests[::-1] == expected


def test_data_loader_workers_draw_the_same(rows):
    from torch.utils.data import DataLoader

    expected = [digest(row) for row in rows[:6]]
    assert list(DataLoader(rows[:6], batch_size=None, num_workers=2, collate_fn=digest)) == expected


def test_a_time_shows_the_frame_that_it_falls_in(short_row):
    end = short_row["duration"]
    frames = svlta.frames(short_row, [2.3, 2.39, 23 * 0.1, 2.4, end - 0.1, end])
    assert frames.shape == (6, 336, 448, 3) and frames.dtype == np.uint8
    same = [np.array_equal(frames[one], frames[other]) for one, other in ((0, 1), (0, 2), (0, 3), (4, 5))]
    assert same == [True, True, False, True]
    assert svlta.frames(short_row, []).shape == (0, 336, 448, 3)


@pytest.mark.parametrize("size", [(112, 84), (225, 225), (333, 111), (1280, 960)])
def test_any_size_shows_the_same_picture_unstretched(size, short_row):
    from PIL import Image, ImageOps

    def small(picture):
        return np.asarray(ImageOps.fit(Image.fromarray(picture), (56, 42), Image.Resampling.BOX), dtype=float)

    picture = svlta.frames(short_row, [1], size)[0]
    assert picture.shape == (size[1], size[0], 3)
    assert abs(small(picture) - small(svlta.frames(short_row, [1])[0])).mean() < 5


@pytest.mark.slow
def test_hiding_unseen_rooms_changes_nothing_that_shows(rows, monkeypatch):
    asked = [(row, np.linspace(0, row["duration"], 12)) for row in rows[:30]]
    culled = [svlta.frames(row, times, (224, 168)).astype(int) for row, times in asked]
    seen = stage.visible_rooms
    monkeypatch.setattr(stage, "visible_rooms", lambda *given: dict.fromkeys([*seen(*given), *ROOMS], WHOLE_FRAME))
    for (row, times), frames in zip(asked, culled, strict=True):
        changed = abs(svlta.frames(row, times, (224, 168)) - frames).max(axis=-1) > 60
        assert changed.mean(axis=(1, 2)).max() < 0.004


@pytest.mark.parametrize(
    ("times", "size", "cause"),
    [
        ([-0.1], None, "outside the video"),
        ([1e4], None, "outside the video"),
        ([float("nan")], None, "outside the video"),
        (3.0, None, "list of seconds"),
        (["soon"], None, "list of seconds"),
        ("12", None, "list of seconds"),
        (iter(int, 1), None, "at most 8 GB"),
        ([0], (0, 10), "size"),
        ([0], 224, "size"),
        ([0], (99999, 99999), "size"),
    ],
)
def test_bad_requests_are_named(times, size, cause, short_row):
    with pytest.raises(svlta.SVLTAError, match=cause):
        svlta.frames(short_row, times, size)


GRAB = {"action": "grab milk", "room": "kitchen", "frames": 30}
RECIPE = {"simulator": "builtin", "scene": 6, "agent": "Male1", "seed": 1, "start": {"place": "milk"}, "steps": [GRAB]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"scene": 7}, "scene"),
        ({"scene": 0}, "no place 'milk'"),
        ({"agent": "Nobody"}, "unknown agent"),
        ({"simulator": "other"}, "simulator"),
        ({"surprise": 1}, "surprise"),
        ({"steps": []}, "steps"),
        ({"steps": [GRAB] * 201}, "at most 200"),
        ({"steps": [GRAB] * 2000}, "characters"),
        ({"steps": [GRAB | {"frames": 10**9}]}, "frames"),
        ({"steps": [GRAB | {"frames": 30_000}] * 2}, "limit is 36,000"),
        ({"steps": [GRAB | {"frames": 0}]}, "frames"),
        ({"steps": [GRAB | {"action": "fly"}]}, "unknown action"),
        ({"steps": [GRAB | {"room": "bedroom"}]}, "ends in the kitchen"),
        ({"steps": [GRAB, GRAB]}, "step 2.*already holds"),
        ({"start": {"place": "milk", "seated": True}}, "nobody can sit"),
        ({"start": {"place": "milk", "held": ["fridge"]}}, "cannot be carried"),
        ({"start": {"place": "milk", "put": [["plate", "put_in", "sofa"]]}}, "cannot have been put"),
    ],
)
def test_a_strangers_recipe_is_checked(change, cause):
    for use in (svlta.steps, partial(svlta.frames, times=[0])):
        with pytest.raises(svlta.SVLTAError, match=cause):
            use({"recipe": json.dumps(RECIPE | change)})


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


@given(st.sampled_from(list(RECIPE)), JSON)
def test_any_recipe_is_drawn_or_refused(key, value):
    try:
        frames = svlta.frames({"recipe": json.dumps(RECIPE | {key: value})}, [0], (32, 24))
    except svlta.SVLTAError as error:
        assert str(error).startswith("Bad recipe")
    else:
        assert frames.shape == (1, 24, 32, 3)


def test_a_missing_system_library_is_named_with_its_package(monkeypatch):
    from svlta.generation.simulator.graphics import renderer

    # As without libX11, the module that holds the software renderer does not load.
    monkeypatch.setattr(renderer, "_DISPLAY_MODULE", ("NoSuchPipe", "p3nosuchmodule"))
    with pytest.raises(svlta.SVLTAError, match="libx11-6"):
        renderer.Renderer()


@pytest.mark.slow
def test_an_export_has_exactly_the_recipes_frames_on_any_number_of_workers(tmp_path):
    # At natural speed the videos are short, and every frame of them is drawn several times here.
    svlta.generate(tmp_path / "svlta", scale=0.001, configs="qa", duration_diversity=False, planning=False)
    rows = Corpus.open(tmp_path / "svlta").rows("qa", "test").to_pylist()
    render = ("render", "--config", "qa", "--limit", 2, "--size", "112x84")
    for workers in (1, 2):
        run("svlta", *render, "--workers", workers, "--out", workers, cwd=tmp_path)
    videos = sorted((tmp_path / "2").glob("*.mp4"))
    assert len(videos) == 2
    for path in videos:
        row = next(row for row in rows if row["video_id"] == path.stem)
        assert path.read_bytes() == (tmp_path / "1" / path.name).read_bytes()
        with av.open(path) as file:
            assert (file.streams.video[0].name, file.streams.video[0].average_rate) == ("h264", 10)
            decoded = np.stack([frame.to_ndarray(format="rgb24") for frame in file.decode(video=0)])
        assert len(decoded) == round(10 * row["duration"])
        times = [*np.linspace(row["duration"], 0, 9), 0]
        from_file = svlta.frames(row | {"video": str(path)}, times)
        assert np.array_equal(from_file, decoded[[min(int(10 * time + 1e-6), len(decoded) - 1) for time in times]])
        assert abs(from_file.astype(int) - svlta.frames(row, times, SMALL)).mean() < 7
    videos[0].unlink()
    kept = videos[1].stat().st_mtime_ns
    run("svlta", *render, "--out", 2, cwd=tmp_path)
    assert videos[0].exists() and videos[1].stat().st_mtime_ns == kept
    assert "112x84" in refused(*render[:-2], "--out", 2, cwd=tmp_path)
