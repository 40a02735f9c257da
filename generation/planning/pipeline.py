"""From settings to the rows of all five configs."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from random import Random

import numpy as np
import pyarrow as pa

from svlta.generation.activity.chains import SPLITS, Chain, chain_id
from svlta.generation.activity.home import FPS, Home
from svlta.generation.activity.sentences import query, sentence
from svlta.generation.activity.vocabulary import AGENTS, SCENES
from svlta.generation.balance import subsets
from svlta.generation.balance.filters import FILTERS
from svlta.generation.balance.tjsd import SPANNED
from svlta.generation.homes.builtin import builtin_home
from svlta.generation.planning.candidates import ChainSupply
from svlta.generation.planning.planner import Manuscript, plan
from svlta.generation.planning.quotas import Brief, leaning_shares
from svlta.generation.planning.settings import Settings
from svlta.generation.recipe import Recipe, Step, Thing
from svlta.generation.rows.configs import CONFIGS, PAPER_STREAM
from svlta.generation.rows.table import Configs, Row, table_of

_VIDEOS, _ROWS = 25_500, 79_500  # at scale 1, before filtering
_NEEDLE_VIDEOS, _NEEDLE_ROWS = 800, 2_112
_QA_ROWS = 2_000
_MIN_VIDEOS = 10  # in a split, however small the scale


def briefs(settings: Settings) -> tuple[list[Brief], Brief]:
    """The briefs of the default config's splits, and the needle's."""

    def sizes(videos: float, rows: float) -> tuple[int, int]:
        count = max(round(videos * settings.scale), _MIN_VIDEOS)
        return count, round(count * rows / videos)

    default = [
        Brief(split, *sizes(_VIDEOS * share, _ROWS * share), leaning_shares(settings.lean), 128 * FPS, brevity=3.0)
        for split, share in SPLITS.items()
    ]
    short = np.select([SPANNED == 0, SPANNED == 1], [1.0, 0.7])
    needle = Brief(
        "test",
        *sizes(_NEEDLE_VIDEOS, _NEEDLE_ROWS),
        shares=short / short.sum(),
        mean_video=175 * FPS,
        video_limits=(90 * FPS, 240 * FPS),
        min_moment=4 * FPS + 1,
        max_share=0.12,
        brevity=4.0,
    )
    return default, needle


def videos_to_plan(settings: Settings) -> int:
    default, needle = briefs(settings)
    return sum(brief.videos for brief in (*default, needle))


def generate(
    settings: Settings, advance: Callable[[], None] = lambda: None, homes: list[Home] | None = None
) -> Configs:
    """`advance` is called once for each planned video. The homes are the built-in ones unless given."""
    planned: Configs = {}
    for stream in dict.fromkeys(config.stream for config in CONFIGS.values()):
        planned |= _PLANNERS[stream](settings, random_stream(settings.seed, stream), advance, homes)
    return {name: planned[name] for name in CONFIGS}


def random_stream(seed: int, name: str) -> np.random.Generator:
    """Streams are independent, so adding one changes no other's rows. The paper's is the seed's own."""
    return np.random.default_rng(seed if name == PAPER_STREAM else [seed, *name.encode()])


def _plan_the_papers(
    settings: Settings, rng: np.random.Generator, advance: Callable[[], None], homes: list[Home] | None
) -> Configs:
    planning, casting, choosing = rng.spawn(3)
    supply = ChainSupply(homes or [builtin_home(scene) for scene in SCENES], settings, Random(settings.seed))
    default_briefs, needle_brief = briefs(settings)

    def tables(planned: Iterator[tuple[Brief, Manuscript]]) -> dict[str, pa.Table]:
        rows: dict[str, list[Row]] = defaultdict(list)
        agents: dict[tuple[str, int], Iterator[str]] = defaultdict(partial(_agents_in_turn, casting))
        for brief, manuscript in planned:
            agent = next(agents[brief.split, manuscript.chain.home.scene])
            rows[brief.split] += _annotate(manuscript, agent, int(casting.integers(2**32)), settings)
            advance()
        return {split: table_of(rows.pop(split)) for split in SPLITS if split in rows}

    default = tables(plan(default_briefs, supply.draw, settings, planning))
    # The needle is its limits on lengths, so it is always planned, whichever levers are off.
    needle = tables(plan([needle_brief], supply.draw_long, Settings(), planning))
    if settings.filter != "none":
        method, shares = FILTERS[settings.filter], leaning_shares(settings.lean)
        default = {
            split: subsets.filtered(table, method, shares, settings.filter_rate, choosing)
            for split, table in default.items()
        }
    favourites = subsets.favourite_places(choosing)
    biased = {split: subsets.long_tailed(table, favourites, choosing) for split, table in default.items()}
    test = default["test"]
    configs = {
        "default": default,
        "qa": {"test": subsets.even_sample(test, _QA_ROWS, choosing)},
        "shift_high_bias": {split: default[split].take(rows) for split, rows in biased.items()},
        "shift_low_bias": {"test": test.take(subsets.evened(test, biased["test"], choosing))},
        "needle": needle,
    }
    # The planner's first videos are its easiest. Ids are hashes, so in their order any first rows are a fair sample.
    return {config: {split: rows.sort_by("id") for split, rows in splits.items()} for config, splits in configs.items()}


_PLANNERS = {PAPER_STREAM: _plan_the_papers}


def _agents_in_turn(rng: np.random.Generator) -> Iterator[str]:
    while True:
        yield from rng.permutation(list(AGENTS)).tolist()


def _for_virtualhome(recipe: Recipe, chain: Chain) -> Recipe:
    """Say which things are meant. A door or switch that no step comes to stays as it is, to shorten the lead-in."""
    start, home = recipe.start, chain.home
    names = {start.place, *start.held, *(name for action in chain.actions for name in (action.object, action.target))}
    opened, on = (tuple(name for name in state if name in names) for state in (start.opened, start.on))
    things = tuple(Thing(name, home.rooms[name], home.instances[name]) for name in sorted(names - {""}))
    return replace(recipe, start=replace(start, opened=opened, on=on), things=things)


def _annotate(manuscript: Manuscript, agent: str, seed: int, settings: Settings) -> list[Row]:
    chain, scene = manuscript.chain, manuscript.chain.home.scene
    rooms = [chain.home.rooms[state.place] for state in chain.states]
    steps = tuple(map(Step, (action.name for action in chain.actions), rooms[1:], manuscript.frames))
    recipe = Recipe(settings.simulator, scene, agent, seed, chain.states[0], steps)
    if settings.simulator == "virtualhome":
        recipe = _for_virtualhome(recipe, chain)
    text, boundaries, identity = recipe.to_json(), recipe.boundaries, chain_id(chain.actions)
    # Named by content, so that files and answers that belong to another corpus's video can never pass for this one's.
    # The letter keeps spreadsheets from reading a name such as 12e4 as a number.
    video_id = "v" + hashlib.sha256(text.encode()).hexdigest()[:14]
    # A row is numbered by its action, because its order in time would hint at the answer.
    return [
        Row(
            id=f"{video_id}-{action.index:02}",
            video_id=video_id,
            recipe=text,
            duration=boundaries[-1] / FPS,
            start=boundaries[index] / FPS,
            end=boundaries[index + 1] / FPS,
            sentence=sentence(action, agent, scene, rooms[index], rooms[index + 1]),
            query=query(action, agent, rooms[index + 1]),
            action=action.name,
            verb=action.verb,
            object=action.object,
            room=rooms[index + 1],
            scene=scene,
            agent=agent,
            chain_id=identity,
        )
        for index in manuscript.annotated
        for action in [chain.actions[index]]
    ]
