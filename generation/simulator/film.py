"""A recipe, played: each frame's step, how far through it the person is, and where the camera stands."""

import cmath
import math
from bisect import bisect_right
from collections.abc import Iterator
from random import Random

import numpy as np
from scipy.interpolate import PchipInterpolator

from generation.homes import FPS
from generation.recipe import Recipe
from generation.simulator.body import Body, Vec, lifted
from generation.simulator.motion import Cue, Moment, Performer
from generation.simulator.places import Layout, layout
from generation.vocabulary import ACTIONS, AGENTS

_WAVER = 0.07  # how far the pace inside a step strays, as a share of the step


class Film:
    """Nothing here changes once it is made, so a frame depends on the recipe and its index alone."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.layout = recipe, layout(recipe.scene)
        self.body = Body(woman=AGENTS[recipe.agent] == "woman")
        self._performers = [Performer(self.layout, self.body, cue) for cue in _cues(recipe, self.layout)]
        self._boundaries = recipe.boundaries
        rng = Random(recipe.seed)
        self._phases = [rng.uniform(0, math.tau) for _ in range(3)]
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
        view, time = moment.view, frame / FPS
        sway, breath, rise = (
            math.sin(rate * time + phase) for rate, phase in zip((0.41, 0.29, 0.53), self._phases, strict=True)
        )
        eye = moment.anchor + cmath.rect(view.distance - 0.04 * (1 + breath), view.bearing + 0.03 * sway)
        return lifted(eye, view.height + 0.035 * rise), lifted(moment.anchor + view.aim, view.aim_height)


def _clock(recipe: Recipe, rng: Random) -> tuple[list[float], np.ndarray]:
    """Natural time at each boundary and in the middle of each frame.

    The pace eases from one step's to the next's and wavers within each, so that no jump in speed gives a boundary away.
    """
    states, frames, natural = recipe.states(), [0.0], [0.0]
    for step, before, after in zip(recipe.steps, states, states[1:], strict=False):
        length = recipe.home.natural_frames(ACTIONS[step.action], before.place, after.place)
        shares = np.array([1 / 3, 2 / 3, 1])
        frames += (frames[-1] + step.frames * shares).tolist()
        waver = np.array([rng.uniform(-_WAVER, _WAVER), rng.uniform(-_WAVER, _WAVER), 0])
        natural += (natural[-1] + length * (shares + waver)).tolist()
    return natural[::3], PchipInterpolator(frames, natural)(np.arange(recipe.frames) + 0.5)


def _cues(recipe: Recipe, home: Layout) -> Iterator[Cue]:
    def nearer_first(place: str) -> tuple[int, int]:
        """The hands, that on the camera's side first."""
        return (0, 1) if home.places[place].frame.side > 0 else (1, 0)

    hands, turned = ["", ""], recipe.start.seated
    near, far = nearer_first(recipe.start.place)
    handled = {ACTIONS[step.action].object for step in recipe.steps}
    for thing in recipe.start.held:
        # A thing that is only carried goes in the far hand, where it hides nothing.
        hands[next(hand for hand in ((near, far) if thing in handled else (far, near)) if not hands[hand])] = thing
    for step, state in zip(recipe.steps, recipe.states(), strict=False):
        action = ACTIONS[step.action]
        free = [hand for hand in nearer_first(state.place) if not hands[hand]]
        hand = hands.index(action.object) if action.object in state.held else next(iter(free), 0)
        yield Cue(action, state, (hands[0], hands[1]), hand, turned)
        if action.kind == "grab" or action.target:
            hands[hand] = "" if action.target else action.object
        turned = action.kind in ("sit", "stand") or (turned and action.kind == "drink")
