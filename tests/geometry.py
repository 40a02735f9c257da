"""Measuring a video's motion without drawing it."""

from collections import defaultdict

import numpy as np

from svlta.generation.simulator.acting.body import placed
from svlta.generation.simulator.acting.holding import in_hand
from svlta.generation.simulator.acting.props import resting

ON_A_THING = (0, 0.1, 0.1)  # away from its origin, so that turning moves it


def points_of(playback, frame):
    """Where the joints, the things and the camera are."""
    moment = playback.moment(frame)
    points = {"eye": moment.shot.eye, "aim": moment.shot.aim}
    for thing, rest in moment.resting.items():
        points[thing] = placed(*resting(playback.layout, thing, rest)).xform_point(ON_A_THING)
    for person, (act, body) in enumerate(zip(moment.acts, playback.bodies, strict=True)):
        parts, palms = body.solve(act.pose)
        points |= {f"{name} {person}": matrix.get_row3(3) for name, matrix in parts.items()}
        points |= {f"palm{hand} {person}": palm for hand, palm in enumerate(palms)}
        for thing, grip in act.held.items():
            points[thing] = in_hand(thing, palms[grip.hand], grip).xform_point(ON_A_THING)
    return {name: tuple(point) for name, point in points.items()}


def paths_of(playback):
    """Each of those through the whole video: [frames, 3]."""
    paths = defaultdict(list)
    for frame in range(playback.recipe.frames):
        for name, point in points_of(playback, frame).items():
            paths[name].append(point)
    assert {len(path) for path in paths.values()} == {playback.recipe.frames}, "something vanishes"
    return {name: np.array(path) for name, path in paths.items()}


def jumps(paths, slack):
    """Where something moves further in one frame than twice as far as in those beside it, plus a slack in metres."""
    found = []
    for name, path in paths.items():
        moved = np.linalg.norm(np.diff(path, axis=0), axis=1)
        allowed = 2 * np.maximum(moved[:-2], moved[2:]) + slack
        found += [(name, int(frame)) for frame in np.flatnonzero(moved[1:-1] > allowed)]
    return found


def misses(playback):
    """How far each hand is from its goal, whenever it should be there."""
    return [
        (palm - hand.goal).length()
        for frame in range(playback.recipe.frames)
        for act, body in zip(playback.moment(frame).acts, playback.bodies, strict=True)
        for hand, palm in zip(act.pose.hands, body.solve(act.pose)[1], strict=True)
        if hand.reach == 1
    ]
