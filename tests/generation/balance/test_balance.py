import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.spatial.distance import jensenshannon

import svlta
from svlta.evaluation.audit.bias import bias_of
from svlta.generation.balance.filters import FILTERS, icgf
from svlta.generation.balance.tjsd import FIRST_PART, LAST_PART

RNG = np.random.default_rng(0)


def gap(kept, shares):
    return np.abs(kept - shares * kept.sum()).sum()


def icgf_by_highs(counts, shares, max_dropped):
    """ICGF as the integer programme that defines it: first the least gap, then the most rows."""
    cells = len(counts)
    deviation, ones, zeros = np.eye(cells) - shares[:, None], np.ones(cells), np.zeros(cells)
    constraints = [
        LinearConstraint(np.block([[deviation, np.eye(cells)], [-deviation, np.eye(cells)]]), lb=0),
        LinearConstraint(np.r_[ones, zeros], lb=counts.sum() - max_dropped),
    ]
    problem = {
        "integrality": np.r_[ones, zeros],
        "bounds": Bounds(0, np.r_[counts, ones * np.inf]),
        "options": {"mip_rel_gap": 0},
    }
    least = milp(np.r_[zeros, ones], constraints=constraints, **problem).fun
    constraints.append(LinearConstraint(np.r_[zeros, ones], ub=least + 1e-4))
    return milp(np.r_[-ones, zeros], constraints=constraints, **problem).x[:cells].round()


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 25), st.integers(1, 5)), min_size=2, max_size=8), st.floats(0, 1))
def test_icgf_finds_the_optimum_that_highs_does(cells, rate):
    counts, weights = np.array(cells).T
    shares, max_dropped = weights / weights.sum(), int(rate * counts.sum())
    ours, theirs = icgf(counts, shares, max_dropped, RNG), icgf_by_highs(counts, shares, max_dropped)
    assert (gap(ours, shares), ours.sum()) == (pytest.approx(gap(theirs, shares), abs=1e-6), theirs.sum())


@given(st.lists(st.integers(0, 60), min_size=55, max_size=55), st.floats(0, 0.9))
def test_no_filter_drops_too_much_or_beats_icgf(counts, rate):
    counts, shares = np.array(counts), np.full(55, 1 / 55)
    max_dropped = int(rate * counts.sum())
    kept = {name: method(counts, shares, max_dropped, RNG) for name, method in FILTERS.items()}
    for own in kept.values():
        assert np.all((own >= 0) & (own <= counts)) and counts.sum() - own.sum() <= max_dropped
        assert gap(kept["icgf"], shares) <= gap(own, shares) + 1e-6


def test_tjsd_is_the_base_two_divergence():
    even = [
        {"start": first + 0.2, "end": last + 0.8, "duration": 10}
        for first, last in zip(FIRST_PART, LAST_PART, strict=True)
    ]
    assert svlta.tjsd(even) == {"process": pytest.approx(0)}
    whole = [{"start": 0, "end": 10, "duration": 10}]
    assert svlta.tjsd(whole)["process"] == pytest.approx(jensenshannon(np.eye(55)[0], np.ones(55), base=2) ** 2)


def test_moments_between_even_frames():
    rows = pa.table({"start": [0, 1, 10, 11, 71], "end": [1, 10, 11, 14, 80], "duration": [80] * 5})
    assert bias_of(rows.append_column("video_id", [["v"] * 5]))["between_frames"] == {"8": 60, "16": 20, "32": 0}
