"""How each kind of action is performed: a person, and what they touch, at any share of the way through a step."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass, field

from svlta.generation.activity.home import FPS
from svlta.generation.homes.layout import Layout
from svlta.generation.simulator.acting.body import HIP_HEIGHT, UP, Body, Pose, Vec, lifted, placed
from svlta.generation.simulator.acting.cameras import Focus
from svlta.generation.simulator.acting.clearing import kept_clear
from svlta.generation.simulator.acting.cues import Cue, Rest
from svlta.generation.simulator.acting.drinking import drink
from svlta.generation.simulator.acting.gait import Track, ease, feet_together
from svlta.generation.simulator.acting.holding import HELD, Grip, carried
from svlta.generation.simulator.acting.idling import idle
from svlta.generation.simulator.acting.journeys import track_of
from svlta.generation.simulator.acting.props import door_turn, resting, way_out
from svlta.generation.simulator.acting.walking import walk

_STEP_BACK = 0.17  # towards a seat, before sitting down
_NEAR_MISS = 0.8  # how much of the way a hand goes that does not touch


@dataclass(slots=True)
class Act:
    """One person in one frame, with what their step changes in the world."""

    pose: Pose
    held: dict[str, Grip] = field(default_factory=dict)
    resting: dict[str, Rest] = field(default_factory=dict)
    doors: dict[str, float] = field(default_factory=dict)
    """How far open, from 0 to 1."""
    switches: dict[str, bool] = field(default_factory=dict)
    focus: Focus | None = None


class Performer:
    """Acts out one cue. `camera` is the camera's bearing from the place."""

    def __init__(self, layout: Layout, body: Body, cue: Cue, camera: float) -> None:
        self.layout = layout
        self.body = body
        self.cue = cue
        self.camera = camera
        self.place = layout.places[cue.stance.place]
        self.facing = cmath.phase(self.place.facing)
        self.outwards = lifted(self.place.frame.turn * -1j)
        # People turn towards the camera's side, so that their faces show.
        self.about_turn = math.pi * self.place.frame.side

    def at(self, share: float) -> Act:
        cue = self.cue
        facing = self.facing + self.about_turn * cue.turned
        pose = Pose(self.place.spot, facing, feet_together(self.place.spot, facing))
        act = Act(pose)
        for hand, thing in zip(pose.hands, cue.hands, strict=True):
            hand.carry = float(bool(thing))
        if cue.stance.seated and cue.action.kind != "stand":
            self._lower(pose, 1.0)
        if cue.turned and cue.action.kind in _AT_THE_PLACE:
            walk(pose, Track.shuffle(pose.at, pose.at, facing, self.facing), share / 0.3)
            share = max(share - 0.3, 0) / 0.7
        _PERFORMANCES[cue.action.kind](self, act, share)
        for index, thing in enumerate(cue.hands):
            if thing and thing != cue.action.object:
                act.held[thing] = carried(pose, thing, index)
        act.held = {thing: kept_clear(self.layout, self.body, pose, thing, grip) for thing, grip in act.held.items()}
        return act

    def _move(self, act: Act, share: float) -> None:
        assert self.cue.journey
        walk(act.pose, track_of(self.layout, self.cue.journey), share, running=self.cue.action.kind == "run")

    def _wait(self, act: Act, share: float) -> None:
        length = self.cue.frames / FPS
        idle(act.pose, share * length, length, self.cue.stance.seated, self.cue.chance)

    def _to_thing(self, pose: Pose, rest: Rest, reach: float) -> float:
        """Send the hand a share of the way to where it takes hold of the thing. Gives how far the arm is out."""
        thing = self.cue.action.object
        goal = Vec(placed(*resting(self.layout, thing, rest)).xform_point(Vec(*HELD[thing]["grip"])))
        if "hinge" in self.place.use:
            # First to the cupboard's mouth, and then straight in.
            goal += way_out(self.layout, thing, rest) * (1 - ease(reach, 0.55, 1))
            via = goal + self.outwards * 0.15 + UP * (0.2 if goal.z < 0.7 else 0)
            reach = ease(reach, 0, 0.65)
        else:
            via = goal + lifted(self.place.spot - complex(goal.x, goal.y)) * 0.6 + UP * 0.26
        self.body.reach(pose, self.cue.hand, goal, via, reach)
        return reach

    def _to_handle(self, pose: Pose, opened: float) -> tuple[Vec, Vec]:
        handle = Vec(door_turn(self.place, opened).xform_point(Vec(*self.place.point(self.place.use["touch"]))))
        return handle, handle + lifted(pose.at - complex(handle.x, handle.y)) * 0.45 + UP * 0.05

    def _to_switch(self, press: float) -> tuple[Vec, Vec]:
        goal = Vec(*self.place.point(self.place.use["touch"])) + self.outwards * (0.09 - 0.05 * press)
        return goal, goal + self.outwards * 0.35 + UP * 0.16

    def _handle(self, act: Act, share: float) -> None:
        """Grab or put: one is the other backwards."""
        hand, thing, rest = self.cue.hand, self.cue.action.object, self.cue.rest
        assert rest
        if self.cue.action.target:
            share = 1 - share
        at, facing = resting(self.layout, thing, rest)
        act.pose.hands[hand].carry = float(share > 0.48)
        reach = self._to_thing(act.pose, rest, ease(share, 0, 0.44) - ease(share, 0.52, 1))
        act.focus = Focus(complex(at.x, at.y), at.z, share)
        if share > 0.48:
            act.held[thing] = carried(act.pose, thing, hand, reach * reach, facing)
        else:
            act.resting[thing] = rest

    def _reach_for(self, act: Act, share: float) -> None:
        """A near miss: the hand goes most of the way, hesitates, and comes back."""
        reach = _NEAR_MISS * (ease(share, 0, 0.4) - ease(share, 0.6, 1))
        if self.cue.rest:
            self._to_thing(act.pose, self.cue.rest, reach)
        else:
            way = self._to_handle(act.pose, 0) if "hinge" in self.place.use else self._to_switch(0)
            self.body.reach(act.pose, self.cue.hand, *way, reach)

    def _swing_door(self, act: Act, share: float) -> None:
        """Open, stepping along with the door and then back. Closing is the same backwards."""
        share = share if self.cue.action.kind == "open" else 1 - share
        act.doors[self.cue.action.object] = opened = ease(share, 0.24, 0.68)
        spot, aside = self.place.footprint
        turned = self.facing + 0.5 * self.place.frame.side
        if share > 0.68:
            walk(act.pose, Track.shuffle(aside, spot, turned, self.facing), (share - 0.68) / 0.32)
        elif share > 0.24:
            walk(act.pose, Track.shuffle(spot, aside, self.facing, turned), (share - 0.24) / 0.44)
        reach = ease(share, 0, 0.24) - ease(share, 0.68, 0.92)
        self.body.reach(act.pose, self.cue.hand, *self._to_handle(act.pose, opened), reach)

    def _switch(self, act: Act, share: float) -> None:
        act.switches[self.cue.action.object] = (share >= 0.5) == (self.cue.action.kind == "switch_on")
        press = math.sin(math.pi * ease(share, 0.38, 0.62))
        self.body.reach(act.pose, self.cue.hand, *self._to_switch(press), ease(share, 0, 0.38) - ease(share, 0.62, 1))

    def _lower(self, pose: Pose, share: float) -> None:
        """From standing with the back to the seat, to sitting on it."""
        x, y, z = self.place.point(self.place.use["touch"])
        standing = self.place.spot + _STEP_BACK * self.place.facing
        pose.feet = feet_together(standing, pose.facing)
        pose.at = standing + (complex(x, y) - standing) * share
        pose.height = HIP_HEIGHT + (z + 0.07 - HIP_HEIGHT) * share
        pose.bend = 0.7 * math.sin(math.pi * share) - 0.06 * share
        for hand in pose.hands:
            hand.carry = max(hand.carry, 0.62 * share)

    def _sit(self, act: Act, share: float) -> None:
        spot = self.place.spot
        pose = act.pose
        track = Track.shuffle(spot, spot + _STEP_BACK * self.place.facing, pose.facing, self.facing + self.about_turn)
        walk(pose, track, share / 0.4)
        if share > 0.4:
            self._lower(pose, ease(share, 0.4, 1))

    def _stand(self, act: Act, share: float) -> None:
        spot = self.place.spot
        pose = act.pose
        if share < 0.72:
            self._lower(pose, 1 - ease(share, 0, 0.72))
        else:
            track = Track.shuffle(spot + _STEP_BACK * self.place.facing, spot, pose.facing, pose.facing)
            walk(pose, track, (share - 0.72) / 0.28)

    def _drink(self, act: Act, share: float) -> None:
        pose = act.pose
        thing = self.cue.action.object
        act.held[thing] = drink(self.body, pose, self.cue.hand, thing, share, self.camera)
        act.focus = Focus(pose.at, pose.height + 0.6, share)


_AT_THE_PLACE: dict[str, Callable[[Performer, Act, float], None]] = {
    **dict.fromkeys(("grab", "put_on", "put_in"), Performer._handle),
    **dict.fromkeys(("open", "close"), Performer._swing_door),
    **dict.fromkeys(("switch_on", "switch_off"), Performer._switch),
    "reach": Performer._reach_for,
}
_PERFORMANCES = _AT_THE_PLACE | {
    "walk": Performer._move,
    "run": Performer._move,
    "sit": Performer._sit,
    "stand": Performer._stand,
    "drink": Performer._drink,
    "wait": Performer._wait,
}
