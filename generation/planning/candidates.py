"""Candidates for the planner: a stock of chains in their valid orders, and the durations that their steps may take."""

from collections import defaultdict
from dataclasses import dataclass
from random import Random

import numpy as np

from svlta.generation.activity.chains import Chain, Traverser, chain_id, permutations, split_of
from svlta.generation.activity.home import Home
from svlta.generation.activity.sentences import answerable
from svlta.generation.activity.vocabulary import ACTIONS, RULES
from svlta.generation.planning.settings import Settings

MAX_STRETCH: int = RULES["max_stretch"]
MAX_CHAIN_LENGTH = 14
# Short chains are drawn most: only they let one brief action fill most of a video.
_LENGTHS = (2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9, 10, 11, 12, 13)
_SHUFFLES = 3


@dataclass(frozen=True, eq=False)
class Stock:
    """Chains as padded arrays of [chains, steps]. Padding has a natural length of 0."""

    chains: list[Chain]
    scenes: np.ndarray
    actions: np.ndarray
    natural: np.ndarray
    answerable: np.ndarray

    @classmethod
    def of(cls, chains: list[Chain]) -> "Stock":
        steps = np.zeros((len(chains), MAX_CHAIN_LENGTH, 3), dtype=np.int32)
        for row, chain in zip(steps, chains, strict=True):
            row[: len(chain.actions)] = [
                (action.index, chain.home.natural_frames(action, before.place, after.place), has_answer)
                for (action, before, after), has_answer in zip(chain.steps(), answerable(chain), strict=True)
            ]
        keep = np.flatnonzero(steps[..., 2].any(axis=1))
        actions, natural, has_answer = steps[keep].transpose(2, 0, 1)
        scenes = np.array([chains[index].home.scene for index in keep], dtype=np.int64)
        return cls([chains[index] for index in keep], scenes, actions, natural, has_answer.astype(bool))


class ChainSupply:
    """Draws fresh stocks of chains. With re-weighting, it learns to draw every action about equally often."""

    def __init__(self, homes: list[Home], settings: Settings, rng: Random) -> None:
        self.homes = homes
        self.settings = settings
        self.rng = rng
        self.weights = np.ones(len(ACTIONS))
        if settings.reweighting:
            for _ in range(6):
                self.draw(250)

    def draw(self, count: int, lengths: tuple[int, ...] = _LENGTHS) -> dict[str, Stock]:
        """`count` new chains and their permutations, by split."""
        traversers = [Traverser(home, self.weights.tolist(), self.settings.traversal, self.rng) for home in self.homes]
        found: dict[str, list[Chain]] = defaultdict(list)
        for _ in range(count):
            chain = self.rng.choice(traversers).chain(self.rng.choice(lengths))
            if len(chain.actions) > 1:
                orders = permutations(chain, _SHUFFLES if self.settings.permutation else 0, self.rng)
                found[split_of(chain_id(chain.actions))] += orders
        stocks = {split: Stock.of(chains) for split, chains in found.items()}
        if self.settings.reweighting:
            self._reweigh(np.concatenate([stock.actions[stock.answerable] for stock in stocks.values()]))
        return stocks

    def draw_long(self, count: int) -> dict[str, Stock]:
        """Chains with steps enough for one of them to be a small part of the video."""
        return self.draw(2 * count, tuple(range(6, MAX_CHAIN_LENGTH)))

    def _reweigh(self, drawn: np.ndarray) -> None:
        counts = np.bincount(drawn, minlength=len(ACTIONS)) + 2.0
        weights = self.weights * np.sqrt(counts.mean() / counts)
        # The floor keeps a much-needed walk, such as to the sofa, able to stand on its own and to open a video.
        self.weights = np.clip(weights / weights.mean(), 0.12, 6)


def stretched(natural: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Action duration diversity: frame counts from 1 to 8 times the natural ones."""
    # The draw overshoots both limits, because the rarest cells need one step at its slowest among quick ones.
    stretch = rng.random(natural.shape, dtype=np.float32) * (MAX_STRETCH + 0.5)
    return (natural * np.clip(stretch + 0.2, 1, MAX_STRETCH)).astype(np.int32)
