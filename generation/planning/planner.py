"""The planner: it aims each video at the (action, position) cells that its split still lacks."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from svlta.generation.activity.chains import Chain
from svlta.generation.balance.tjsd import CELL_OF_PARTS, PARTS, SPANNED, part
from svlta.generation.common.errors import SVLTAError
from svlta.generation.planning.candidates import Stock, stretched
from svlta.generation.planning.quotas import Brief, Quotas
from svlta.generation.planning.settings import Settings

_VIDEOS_A_STOCK = 800
_CHAINS_A_VIDEO = 2.5
_ROUNDS_A_STOCK = 14
_CANDIDATES_A_VIDEO = 40
_TRIES = 8  # durations tried at once for a candidate
_AT_ONCE = 128  # candidates. More may need fresh memory from the system, which costs more than the work
_CLIMBS = 8
_UNUSABLE = -1e6


@dataclass(frozen=True, slots=True)
class Manuscript:
    """A planned video: its chain, each step's frames, and which steps are annotated."""

    chain: Chain
    frames: tuple[int, ...]
    annotated: tuple[int, ...]


def plan(
    briefs: Sequence[Brief],
    supply: Callable[[int], dict[str, Stock]],
    settings: Settings,
    rng: np.random.Generator,
) -> Iterator[tuple[Brief, Manuscript]]:
    """Fill the briefs side by side, from one fresh stock of chains after another."""
    planners = [_Planner(Quotas(brief), settings, rng) for brief in briefs]
    total = sum(brief.videos for brief in briefs)
    stocks = max(math.ceil(total / _VIDEOS_A_STOCK), 4)
    # The spare stocks are for briefs that an earlier one could not serve.
    for _ in range(3 * stocks):
        if not any(planner.quotas.videos_left for planner in planners):
            return
        by_split = supply(max(round(_CHAINS_A_VIDEO * total / stocks), 200))
        for planner in planners:
            brief = planner.quotas.brief
            if brief.split in by_split:
                share = min(math.ceil(brief.videos / stocks), planner.quotas.videos_left)
                for manuscript in planner.fill(by_split[brief.split], share):
                    yield brief, manuscript
    if any(planner.quotas.videos_left for planner in planners):
        raise SVLTAError(
            "These settings leave too few possible videos. Turn `planning` or `duration_diversity` back on."
        )


class _Planner:
    def __init__(self, quotas: Quotas, settings: Settings, rng: np.random.Generator) -> None:
        self.quotas = quotas
        self.settings = settings
        self.rng = rng

    def fill(self, stock: Stock, videos: int) -> Iterator[Manuscript]:
        """Plan up to `videos` videos from the stock, in rounds between which the wants are brought up to date."""
        if not stock.chains:
            return
        a_round = math.ceil(videos / _ROUNDS_A_STOCK)
        for first in range(0, videos, a_round):
            count = min(a_round, videos - first)
            labels = self._draw_label_count()
            picks, frames = self._best(stock, count, labels)
            wants = self._wants()
            for pick, steps in zip(picks, frames, strict=True):
                if manuscript := self._accept(stock, pick, steps, wants):
                    yield manuscript

    def _draw_label_count(self) -> int:
        """How many steps to annotate: the average that is still needed, rounded up or down at random."""
        return max(int(self.quotas.rows_a_video + self.rng.random()), 1)

    def _wants(self) -> np.ndarray:
        wants = self.quotas.wants()
        return wants if self.settings.planning else self.rng.random(wants.shape)

    def _durations(self, natural: np.ndarray) -> np.ndarray:
        """Several tries at each chain's frame counts: [chains, tries, steps]."""
        natural = np.repeat(natural[:, None], _TRIES, axis=1)
        return stretched(natural, self.rng) if self.settings.duration_diversity else natural

    def _best(self, stock: Stock, count: int, labels: int) -> tuple[np.ndarray, np.ndarray]:
        """The best of many candidates: each climb keeps the better ones, and redraws some of their durations."""
        wants = self._wants()
        picks = self.rng.permutation(len(stock.chains))[: _CANDIDATES_A_VIDEO * count + 40]
        tries = self._durations(stock.natural[picks])
        for climb in range(_CLIMBS if self.settings.planning else 1, 0, -1):
            parts = (slice(first, first + _AT_ONCE) for first in range(0, len(picks), _AT_ONCE))
            worth = np.concatenate([self._worth(stock, picks[own], tries[own], wants, labels) for own in parts])
            kept = np.argsort(-worth.max(axis=1), kind="stable")[: count * climb]
            picks = picks[kept]
            frames = tries[kept, worth.argmax(axis=1)[kept]]
            redrawn = self.rng.random((len(picks), _TRIES, frames.shape[1]), dtype=np.float32) < 0.3
            redrawn[:, 0] = False
            tries = np.where(redrawn, self._durations(stock.natural[picks]), frames[:, None])
        return picks, frames

    def _worth(self, stock: Stock, picks: np.ndarray, tries: np.ndarray, wants: np.ndarray, labels: int) -> np.ndarray:
        """What each try would bring, if its best `labels` steps were annotated."""
        brief = self.quotas.brief
        _, steps = self._step_worth(stock.actions[picks, None], stock.answerable[picks, None], tries, wants)
        best = np.sort(steps, axis=-1)[..., -labels:]
        total = tries.sum(axis=-1)
        min_frames, max_frames = brief.video_limits
        usable = (best[..., -1] > _UNUSABLE) & (total >= min_frames) & (total <= max_frames)
        if not self.settings.planning:
            return np.where(usable, 0, _UNUSABLE)
        # A video with too few steps to annotate leaves more for the others to do, so it pays for each one missing.
        missing = wants.mean() - 2 * max(self.quotas.rows_a_video - brief.rows / brief.videos, 0) - 0.5
        worth = np.where(best > _UNUSABLE, best, missing).sum(axis=-1)
        worth += self.quotas.home_wants()[stock.scenes[picks], None]
        worth += self.quotas.length_want() * np.sqrt(total / brief.mean_video)
        return np.where(usable, worth, _UNUSABLE)

    def _step_worth(
        self, actions: np.ndarray, answerable: np.ndarray, frames: np.ndarray, wants: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The cell that each step falls in, and what annotating it would bring."""
        brief = self.quotas.brief
        ends = frames.cumsum(axis=-1)
        total = ends[..., -1:]
        cells = CELL_OF_PARTS[part(ends - frames, total), part(ends, total)]
        share = frames / total
        allowed = answerable & (frames >= brief.min_moment) & (share < brief.max_share)
        price = brief.brevity * (share - SPANNED[cells] / PARTS) if self.settings.planning else 0
        return cells, np.where(allowed, wants[actions, cells] - price, _UNUSABLE)

    def _accept(self, stock: Stock, pick: int, frames: np.ndarray, wants: np.ndarray) -> Manuscript | None:
        chain = stock.chains[pick]
        total = int(frames.sum())
        min_frames, max_frames = self.quotas.brief.video_limits
        cells, worth = self._step_worth(stock.actions[pick], stock.answerable[pick], frames, wants)
        labels = self._draw_label_count()
        steps = np.argsort(-worth, kind="stable")[:labels]
        steps = steps[worth[steps] > _UNUSABLE]
        if not len(steps) or not min_frames <= total <= max_frames:
            return None
        self.quotas.add(chain.home.scene, total, stock.actions[pick, steps], cells[steps])
        return Manuscript(chain, tuple(frames[: len(chain.actions)].tolist()), tuple(sorted(steps.tolist())))
