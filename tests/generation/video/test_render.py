"""MP4 files at a lower rate than the simulator's."""

import json
import math

import av
import numpy as np
import pytest

import svlta
from svlta.generation.common.parallel import Cores
from svlta.generation.video.render import render_videos, rendering_of

SIZE = (64, 48)


@pytest.fixture
def render(short_row, tmp_path):
    def into_one_folder(fps, overwrite=False):
        videos = {short_row["video_id"]: short_row["recipe"]}
        render_videos(videos, tmp_path, SIZE, Cores(1), overwrite=overwrite, fps=fps)
        return tmp_path / f"{short_row['video_id']}.mp4"

    return into_one_folder


@pytest.mark.parametrize("fps", [2, 3, 0.7, 1 / 3, 0.001, 10])
def test_a_file_has_the_true_times_and_duration(render, short_row, fps):
    duration = short_row["duration"]
    with av.open(render(fps)) as file:
        assert file.duration / av.time_base == pytest.approx(duration, abs=0.002)
        times = [frame.time for frame in file.decode(video=0)]
    assert times == pytest.approx([index / fps for index in range(math.ceil(duration * fps - 1e-9))])


def test_each_time_reads_back_as_the_last_frame_before_it(render, short_row):
    row = short_row | {"video": render(0.25)}
    times = np.arange(0, row["duration"] - 3.9, 4)
    drawn = svlta.frames(short_row, times, SIZE).astype(int)
    read = svlta.frames(row, times)
    assert (svlta.frames(row, times + 3.9) == read).all()
    errors = np.array([np.square(drawn - frame).mean(axis=(1, 2, 3)) for frame in read])
    # While the person stands still, neighbours differ by less than the compression does.
    assert (errors.diagonal() <= 1.1 * errors.min(axis=1)).all()
    assert errors.max() > 3 * errors.diagonal().max()


def test_a_folder_never_mixes_rates(render, tmp_path):
    before = render(1).read_bytes()
    assert json.loads((tmp_path / "render.json").read_text()).items() >= {"format": 2, "fps": 1}.items()
    with pytest.raises(svlta.SVLTAError, match="64x48 at 1 frames a second"):
        render(10)
    assert render(10, overwrite=True).read_bytes() != before
    assert rendering_of(tmp_path).format == 1


def test_a_record_without_a_rate_means_ten(render, tmp_path):
    video = render(10)
    record = json.loads((tmp_path / "render.json").read_text())
    del record["fps"]
    (tmp_path / "render.json").write_text(json.dumps(record))
    (tmp_path / ".svlta-written").unlink()
    written = video.stat().st_mtime_ns
    with pytest.raises(svlta.SVLTAError, match="holds videos of 64x48, in look"):
        render(2)
    assert render(10).stat().st_mtime_ns == written


@pytest.mark.parametrize("fps", [0, -1, 10.5, math.nan, "2"])
def test_a_rate_that_cannot_be_drawn_is_refused(render, fps):
    with pytest.raises(svlta.SVLTAError, match="--fps must be"):
        render(fps)


def test_virtualhome_takes_no_rate(work):
    path = work / "svlta/manifest.json"
    manifest = json.loads(path.read_text())
    manifest["settings"]["simulator"] = "virtualhome"
    path.write_text(json.dumps(manifest))
    with pytest.raises(svlta.SVLTAError, match="Leave out --fps"):
        svlta.render("qa", work / "filmed", fps=2, data=work / "svlta")
