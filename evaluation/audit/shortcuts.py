"""What could be scored on our corpus without understanding the query."""

from collections import defaultdict
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.ndimage import uniform_filter1d
from scipy.signal import find_peaks

from svlta.evaluation.scoring.metrics import iou
from svlta.generation.activity.home import FPS
from svlta.generation.common.parallel import Cores, run_shards
from svlta.generation.recipes.recipe import Recipe
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.video.frames import draw

TOLERANCE = 1.0  # seconds within which a change point has found a boundary
_MAX_ROWS = 20_000
_ROOM_VIDEOS_EACH = 20  # for each video that is drawn: following the person needs no pixels
_FRAME_STEP = 2
_FRAME_SIZE = (112, 84)
_WINDOW = 8  # differences on each side of a candidate point


def shortcuts(rows: pa.Table, sample: int) -> dict[str, Any]:
    """The oracles' mIoU, and how well change points find boundaries in `sample` videos."""
    videos = defaultdict(list)
    for row in rows.slice(0, _MAX_ROWS).to_pylist():
        videos[row["video_id"]].append(row)
    every = list(videos.values())
    shuffled = [every[index] for index in np.random.default_rng(0).permutation(len(every))]
    found = true_steps(every)
    if sample:
        found["room_oracle"] = room_oracle(shuffled[: _ROOM_VIDEOS_EACH * sample])
        found["change_points"] = change_points([recipe_of(video[0]) for video in shuffled[:sample]])
    return found


def true_steps(videos: list[list[dict[str, Any]]]) -> dict[str, Any]:
    """Steps never overlap, so a true step scores 1 if it is the one asked about, and else 0."""
    at_random, longest = [], []
    for video in videos:
        steps = [step for _, step in recipe_of(video[0]).timeline()]
        start = max(steps, key=lambda step: step.frames).start
        at_random += [1 / len(steps)] * len(video)
        longest += [round(row["start"] * FPS) == start for row in video]
    return {"random_step": float(100 * np.mean(at_random)), "longest_step": float(100 * np.mean(longest))}


def room_oracle(videos: list[list[dict[str, Any]]]) -> float:
    """It knows the person's room in each frame, and answers their longest stay in the room that the query names."""
    from svlta.generation.simulator.acting.playback import Playback

    ious = []
    for video in videos:
        playback = Playback(recipe_of(video[0]))
        stays = defaultdict(list)
        for room, frames in groupby(range(0, playback.recipe.frames, 5), playback.room):
            stay = list(frames)
            stays[room].append((stay[0] / FPS, min(stay[-1] + 5, playback.recipe.frames) / FPS))
        for row in video:
            start, end = np.array(max(stays[row["room"]], key=lambda stay: stay[1] - stay[0], default=(0, 0)))
            ious.append(iou(start, end, row["start"], row["end"]))
    return float(100 * np.mean(ious))


def change_points(recipes: list[Recipe]) -> dict[str, Any]:
    """The percentage of boundaries that are found by as many cuts as a video has, placed without any query.

    `jumps` cuts where the amount of change between frames rises or falls most, and `lulls` where it dips most.
    """
    rng = np.random.default_rng(0)
    found: dict[str, list[float]] = defaultdict(list)
    strengths = dict(run_shards(_detectors, recipes, len(recipes), "Looking for change points", Cores()))
    for recipe in recipes:
        truth = np.array([step.start for _, step in recipe.timeline() if step.start]) / FPS
        for name, strength in strengths[recipe].items():
            peaks = find_peaks(strength, distance=2 * TOLERANCE * FPS / _FRAME_STEP)[0]
            cuts = (peaks[np.argsort(-strength[peaks])[: len(truth)]] + 0.5) * _FRAME_STEP / FPS
            found[name] += _near(truth, cuts).tolist()
        by_chance = [_near(truth, rng.uniform(0, recipe.frames / FPS, len(truth))) for _ in range(100)]
        found["chance"] += np.mean(by_chance, axis=0).tolist()
    return {name: float(100 * np.mean(hits)) for name, hits in found.items()} | {"boundaries": len(found["chance"])}


def _detectors(recipe: Recipe) -> tuple[Recipe, dict[str, np.ndarray]]:
    pictures = (picture.astype(np.int16) for picture in draw(recipe, range(0, recipe.frames, _FRAME_STEP), _FRAME_SIZE))
    change = np.log([abs(new - old).mean() + 0.05 for old, new in pairwise(pictures)])
    level = np.pad(uniform_filter1d(change, _WINDOW), _WINDOW // 2, mode="edge")
    return recipe, {
        "jumps": abs(level[_WINDOW:] - level[:-_WINDOW]),
        "lulls": uniform_filter1d(change, 4 * _WINDOW) - uniform_filter1d(change, 3),
    }


def _near(truth: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    return (abs(truth[:, None] - cuts) <= TOLERANCE).any(axis=1)
