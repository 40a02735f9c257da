import numpy as np
import pyarrow as pa
import pytest

import svlta
from svlta.evaluation.audit.giveaways import auc, never_auc
from svlta.evaluation.audit.oracles import Oracles


def test_an_oracle_scores_what_it_can_tell_apart():
    video = svlta.script(["open fridge", "close fridge"] * 2, home=3)
    [row] = [row for row in svlta.questions(video, kinds="nth") if row["verb"] == "open" and "second" in row["query"]]
    found = Oracles().scores(pa.Table.from_pylist([row]))
    assert found["object"]["strategies"]["random"] == pytest.approx(25)
    assert found["event"]["strategies"]["random"] == pytest.approx(50)
    assert found["event"]["strategies"]["last"] == pytest.approx(100)
    assert found["room"]["mIoU"] < 25


def test_the_auc_counts_pairs_in_the_right_order():
    assert auc(np.array([1, 2, 2, 3]), np.array([False, True, False, True])) == 3.5 / 4


def test_a_word_that_gives_never_away_is_found():
    rows = pa.table({"query": ["the first time", "the third time"] * 9, "spans": [[[1.0, 2.0]], []] * 9})
    assert never_auc(rows, rows) == 1
