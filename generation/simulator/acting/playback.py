"""A recipe, played: each frame's step, how far through it the person is, and where the camera stands."""

import cmath
import math
from bisect import bisect_right
from collections.abc import Iterator
from random import Random

import numpy as np
from scipy.interpolate import PchipInterpolator

from svlta.generation.activity.vocabulary import ACTIONS, AGENTS
from svlta.generation.homes.layout import Layout, layout
from svlta.generation.recipe import Recipe
from svlta.generation.simulator.acting.body import Body, Vec, lifted
from svlta.generation.simulator.acting.motion import Cue, Moment, Performer

SWAY = 0.045  # radians by which the camera drifts round the person
_WAVER_FRAMES, _DRIFT_FRAMES = 22, 32  # between changes of pace, and of drift


class Playback:
    """Nothing here changes once it is made, so a frame depends on the recipe and its index alone."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.layout = layout(recipe.scene)
        self.body = Body(woman=AGENTS[recipe.agent] == "woman")
        self._performers = [Performer(self.layout, self.body, cue) for cue in _cues(recipe, self.layout)]
        self._boundaries = recipe.boundaries
        rng = Random(recipe.seed)
        self._drift = _drift(recipe.frames, rng)
        self._natural, self._clock = _clock(recipe, rng)

    def moment(self, frame: int) -> Moment:
        step = bisect_right(self._boundaries, frame) - 1
        start, end = self._natural[step : step + 2]
        return self._performers[step].at((float(self._clock[frame]) - start) / (end - start))

    def room(self, frame: int) -> str:
        """The room that the person is in."""
        at = self.moment(frame).pose.at
        return next(room.name for room in self.layout.plan.rooms if room.holds(at))

    def camera(self, moment: Moment, frame: int) -> tuple[Vec, Vec]:
        """The eye and what it looks at. It drifts all the time, so its stopping does not mark the end of a move."""
        view = moment.view
        sway, breath, rise, pan, tilt = self._drift(frame).tolist()
        eye = moment.anchor + cmath.rect(view.distance - 0.07 * (1 + breath), view.bearing + SWAY * sway)
        aim = moment.anchor + view.aim + cmath.rect(0.07 * view.distance * pan, view.bearing + math.pi / 2)
        return lifted(eye, view.height + 0.08 * rise), lifted(aim, view.aim_height + 0.025 * view.distance * tilt)


def _clock(recipe: Recipe, rng: Random) -> tuple[list[float], np.ndarray]:
    """Natural time at each boundary and in the middle of each frame.

    The pace eases from one step's to the next's and wavers within each, so no jump in speed gives a boundary away.
    """
    states = recipe.states()
    # The knots of the curve from frames to natural time.
    frames, natural = [0.0], [0.0]
    boundaries = [0.0]
    for step, before, after in zip(recipe.steps, states, states[1:], strict=False):
        length = recipe.home.natural_frames(ACTIONS[step.action], before.place, after.place)
        # A step that is played slowly has room to waver more. It starts and ends briskly, so its ends stay plain.
        waver = min(0.45 * max(step.frames / length - 0.6, 0), 0.9)
        middle = [1 + waver * rng.choice((-1, -0.3, 0.5, 1)) for _ in range(max(step.frames // _WAVER_FRAMES - 2, 1))]
        paces = np.cumsum([1 + waver, *middle, 1 + waver])
        frames += np.linspace(frames[-1], frames[-1] + step.frames, len(paces) + 1)[1:].tolist()
        natural += (natural[-1] + length * paces / paces[-1]).tolist()
        boundaries.append(natural[-1])
    return boundaries, PchipInterpolator(frames, natural)(np.arange(recipe.frames) + 0.5)


def _drift(frames: int, rng: Random) -> PchipInterpolator:
    """Five values that wander between -1 and 1, now briskly and now hardly at all, with no regard to the steps."""
    times = [-rng.uniform(0, _DRIFT_FRAMES)]
    while times[-1] < frames:
        times.append(times[-1] + _DRIFT_FRAMES * rng.uniform(0.6, 1.6))
    return PchipInterpolator(times, [[rng.uniform(-1, 1) for _ in range(5)] for _ in times])


def _cues(recipe: Recipe, home: Layout) -> Iterator[Cue]:
    def nearer_first(place: str) -> tuple[int, int]:
        """The hands, that on the camera's side first."""
        return (0, 1) if home.places[place].frame.side > 0 else (1, 0)

    hands = ["", ""]
    turned = recipe.start.seated
    near, far = nearer_first(recipe.start.place)
    handled = {ACTIONS[step.action].object for step in recipe.steps}
    for thing in recipe.start.held:
        # A thing that is only carried goes in the far hand, where it hides nothing.
        first, second = (near, far) if thing in handled else (far, near)
        hands[second if hands[first] else first] = thing
    for step, state in zip(recipe.steps, recipe.states(), strict=False):
        action = ACTIONS[step.action]
        free = [hand for hand in nearer_first(state.place) if not hands[hand]]
        hand = hands.index(action.object) if action.object in state.held else next(iter(free), 0)
        yield Cue(action, state, (hands[0], hands[1]), hand, turned)
        if action.kind == "grab":
            hands[hand] = action.object
        elif action.target:
            hands[hand] = ""
        turned = action.kind in ("sit", "stand") or (turned and action.kind == "drink")
