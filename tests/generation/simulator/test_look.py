"""Pixels change only with the look."""

import json
from pathlib import Path

import numpy as np
from conftest import ROOT
from PIL import Image

import svlta
from svlta.generation.common.release import LOOK
from svlta.generation.corpus.reader import Corpus

HERE = Path(__file__).parent


def test_a_frame_of_each_home_and_of_some_stories_is_the_one_that_was_stored_for_this_look(tmp_path):
    moments = json.loads((HERE / "look.json").read_text())
    stories = Corpus.open(ROOT / "tests/stored/format-2/corpus").rows("stories", "test").to_pylist()
    moments += [row | {"time": 20} for row in stories[::8]]
    drawn = [svlta.frames(moment, [moment["time"]], (160, 120))[0] for moment in moments]
    Image.fromarray(np.hstack(drawn)).save(sheet := tmp_path / f"look-{LOOK}.png")
    stored = np.hsplit(np.asarray(Image.open(HERE / sheet.name)), len(moments))
    for new, old in zip(drawn, stored, strict=True):
        # Another processor rounds a few edges the other way.
        changed = abs(new.astype(int) - old).max(axis=-1) > 8
        assert changed.mean() < 0.005, f"If that is meant, raise LOOK and store {sheet}"
