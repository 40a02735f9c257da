"""What a split should hold, and how much it still wants one more moment in each cell."""

import math
from dataclasses import dataclass

import numpy as np

from svlta.generation.activity.home import FPS
from svlta.generation.activity.vocabulary import ACTIONS, SCENES
from svlta.generation.balance.tjsd import CELLS, SPANNED

# How hard each kind of shortfall pulls, against the shortfall of one action in one cell.
_CELL_PULL = 1.2
_ACTION_PULL = 1.0
_HOME_PULL = 0.6
_LENGTH_PULL = 0.008


def leaning_shares(lean: float) -> np.ndarray:
    """Each cell's share of an action's rows. A lean towards short moments keeps a blind guess from earning much."""
    weights = np.array([math.exp(-lean * spanned) for spanned in SPANNED])
    return weights / weights.sum()


@dataclass(frozen=True, eq=False)
class Brief:
    """The videos that one split asks for. Lengths are in frames."""

    split: str
    videos: int
    rows: int
    shares: np.ndarray
    mean_video: float
    video_limits: tuple[int, int] = (1, 600 * FPS)
    min_moment: int = FPS
    max_share: float = 1.0
    """The largest part of its video that a moment may be."""
    brevity: float = 0.0
    """The price of a moment's share of its video: the lean towards short moments within each cell."""


class Quotas:
    """A brief's progress. Every count is held against the pace at which it would end exactly on its quota."""

    def __init__(self, brief: Brief) -> None:
        self.brief = brief
        self.quota = np.outer(np.full(len(ACTIONS), brief.rows / len(ACTIONS)), brief.shares)
        self.filled = np.zeros((len(ACTIONS), CELLS))
        self.homes = np.zeros(len(SCENES))
        self.videos = self.rows = self.frames = 0

    @property
    def videos_left(self) -> int:
        return self.brief.videos - self.videos

    @property
    def rows_a_video(self) -> float:
        """What the remaining videos must average."""
        return (self.brief.rows - self.rows) / self.videos_left

    def wants(self) -> np.ndarray:
        """The worth of one more moment: [actions, cells]."""
        due = self.quota * self._pace()
        # The same pull on the same relative shortfall, or a small split would end further from its shares.
        cell_pull = _CELL_PULL * min(math.sqrt(50_000 / self.brief.rows), 3)
        return (
            _shortfall(due, self.filled, self.quota)
            + cell_pull * _shortfall(due.sum(axis=0), self.filled.sum(axis=0), self.quota.sum(axis=0))
            + _ACTION_PULL * self.action_wants()[:, None]
        )

    def action_wants(self) -> np.ndarray:
        quota = self.quota.sum(axis=1)
        return _shortfall(quota * self.rows / self.brief.rows, self.filled.sum(axis=1), quota)

    def home_wants(self) -> np.ndarray:
        quota = np.full(len(SCENES), self.brief.videos / len(SCENES))
        return _HOME_PULL * _shortfall(quota * self._pace(), self.homes, quota)

    def length_want(self) -> float:
        """The worth of a video that is longer by the mean length."""
        return _LENGTH_PULL * (self.videos - self.frames / self.brief.mean_video)

    def add(self, scene: int, frames: int, actions: np.ndarray, cells: np.ndarray) -> None:
        self.filled[actions, cells] += 1
        self.homes[scene] += 1
        self.videos += 1
        self.rows += len(actions)
        self.frames += frames

    def _pace(self) -> float:
        return (self.videos + 1) / self.brief.videos


def _shortfall(due: np.ndarray, filled: np.ndarray, quota: np.ndarray) -> np.ndarray:
    # In standard deviations, so that small quotas count as much as large ones.
    return (due - filled) / np.sqrt(quota + 0.5)
