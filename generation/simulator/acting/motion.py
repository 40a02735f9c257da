"""How each kind of action is performed: the whole home at any share of the way through a step."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

from svlta.generation.activity.rules import State
from svlta.generation.activity.vocabulary import Action
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.people import PEOPLE
from svlta.generation.simulator.acting.body import HIP_HEIGHT, UP, Body, Pose, Vec, lifted, placed
from svlta.generation.simulator.acting.camera import Flight, View, view_of
from svlta.generation.simulator.acting.drinking import drink
from svlta.generation.simulator.acting.gait import Track, ease, feet_together
from svlta.generation.simulator.acting.holding import HELD, Grip, carried
from svlta.generation.simulator.acting.props import door_turn, resting
from svlta.generation.simulator.acting.walking import walk

_STEP_BACK = 0.17  # towards a seat, before sitting down


@dataclass(frozen=True, slots=True)
class Cue:
    """How things stand as a step begins."""

    action: Action
    state: State
    hands: tuple[str, str]
    """What the left and the right hand hold."""
    hand: int
    """The hand that acts."""
    turned: bool
    """The person has their back to the place, as after standing up."""


@dataclass(slots=True)
class Moment:
    pose: Pose
    view: View
    anchor: complex
    """The point that the camera circles."""
    doors: dict[str, float]
    """How far open, from 0 to 1."""
    on: set[str]
    held: dict[str, Grip] = field(default_factory=dict)
    put: dict[str, tuple[str, str]] = field(default_factory=dict)


@lru_cache(maxsize=128)
def journey(layout: Layout, kind: str, origin: str, goal: str, turned: bool) -> tuple[Track, Flight]:
    start, end = layout.places[origin], layout.places[goal]
    seconds = PEOPLE["seconds"][kind] + layout.metres(origin, goal) / PEOPLE["gaits"][kind]["speed"]
    first = cmath.phase(start.facing) + math.pi * turned
    route = layout.route(origin, goal)
    assert route is not None
    track = Track.along(route, first, cmath.phase(end.facing), seconds, kind)
    return track, Flight(layout, track, view_of(layout, origin), view_of(layout, goal))


class Performer:
    """Acts out one step."""

    def __init__(self, layout: Layout, body: Body, cue: Cue) -> None:
        self.layout = layout
        self.body = body
        self.cue = cue
        self.place = layout.places[cue.state.place]
        self.facing = cmath.phase(self.place.facing)
        self.outwards = lifted(self.place.frame.turn * -1j)
        # People turn towards the camera's side, so that their faces show.
        self.about_turn = math.pi * self.place.frame.side

    def at(self, share: float) -> Moment:
        cue = self.cue
        state = self.cue.state
        facing = self.facing + self.about_turn * cue.turned
        pose = Pose(self.place.spot, facing, feet_together(self.place.spot, facing))
        moment = Moment(
            pose, view_of(self.layout, state.place), self.place.spot, dict.fromkeys(state.opened, 1.0), set(state.on)
        )
        moment.put = {thing: (how, target) for thing, how, target in state.put}
        for hand, thing in zip(pose.hands, cue.hands, strict=True):
            hand.carry = float(bool(thing))
        if state.seated and cue.action.kind != "stand":
            self._lower(pose, 1.0)
        if cue.turned and cue.action.kind in _AT_THE_PLACE:
            walk(pose, Track.shuffle(pose.at, pose.at, facing, self.facing), share / 0.3)
            share = max(share - 0.3, 0) / 0.7
        _PERFORMANCES[cue.action.kind](self, moment, share)
        for index, thing in enumerate(cue.hands):
            if thing and thing != cue.action.object:
                moment.held[thing] = carried(pose, thing, index)
        return moment

    def _move(self, moment: Moment, share: float) -> None:
        action = self.cue.action
        state = self.cue.state
        track, flight = journey(self.layout, action.kind, state.place, state.place_of(action.object), self.cue.turned)
        walk(moment.pose, track, share, running=action.kind == "run")
        moment.anchor = moment.pose.at
        moment.view = flight.view(share)

    def _handle(self, moment: Moment, share: float) -> None:
        """Grab or put: one is the other backwards."""
        action = self.cue.action
        hand = self.cue.hand
        thing = self.cue.action.object
        if action.target:
            moment.put[thing] = (action.kind, action.target)
            share = 1 - share
        at, facing = resting(self.layout, thing, moment.put.get(thing))
        goal = Vec(placed(at, facing).xform_point(Vec(*HELD[thing]["grip"])))
        inside = moment.put.get(thing, ("",))[0] == "put_in"
        towards_person = lifted(self.place.spot - complex(goal.x, goal.y))
        if inside:
            via = goal + (self.outwards * 0.5 + UP * 0.05)
        else:
            via = goal + (towards_person * 0.6 + UP * (0.26 if goal.z < 1.2 else 0.12))
        reach = ease(share, 0, 0.44) - ease(share, 0.52, 1)
        moment.pose.hands[hand].carry = float(share > 0.48)
        self.body.reach(moment.pose, hand, goal, via, reach)
        moment.view = moment.view.closer(complex(at.x, at.y) - self.place.spot, at.z, share)
        if share > 0.48:
            moment.held[thing] = carried(moment.pose, thing, hand, reach * reach, facing)

    def _swing_door(self, moment: Moment, share: float) -> None:
        """Open, stepping along with the door and then back. Closing is the same backwards."""
        share = share if self.cue.action.kind == "open" else 1 - share
        moment.doors[self.cue.action.object] = opened = ease(share, 0.24, 0.68)
        spot = self.place.spot
        frame = self.place.frame
        aside = spot + frame.at(*self.place.use["step"]) - frame.origin
        turned = self.facing + 0.5 * frame.side
        if share > 0.68:
            walk(moment.pose, Track.shuffle(aside, spot, turned, self.facing), (share - 0.68) / 0.32)
        elif share > 0.24:
            walk(moment.pose, Track.shuffle(spot, aside, self.facing, turned), (share - 0.24) / 0.44)
        handle = Vec(door_turn(self.place, opened).xform_point(Vec(*self.place.point(self.place.use["touch"]))))
        via = handle + lifted(moment.pose.at - complex(handle.x, handle.y)) * 0.45 + UP * 0.05
        self.body.reach(moment.pose, self.cue.hand, handle, via, ease(share, 0, 0.24) - ease(share, 0.68, 0.92))

    def _switch(self, moment: Moment, share: float) -> None:
        if share >= 0.5:
            moment.on ^= {self.cue.action.object}
        press = math.sin(math.pi * ease(share, 0.38, 0.62))
        goal = Vec(*self.place.point(self.place.use["touch"])) + self.outwards * (0.09 - 0.05 * press)
        via = goal + self.outwards * 0.35 + UP * 0.16
        self.body.reach(moment.pose, self.cue.hand, goal, via, ease(share, 0, 0.38) - ease(share, 0.62, 1))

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

    def _sit(self, moment: Moment, share: float) -> None:
        spot = self.place.spot
        pose = moment.pose
        track = Track.shuffle(spot, spot + _STEP_BACK * self.place.facing, pose.facing, self.facing + self.about_turn)
        walk(pose, track, share / 0.4)
        if share > 0.4:
            self._lower(pose, ease(share, 0.4, 1))

    def _stand(self, moment: Moment, share: float) -> None:
        spot = self.place.spot
        pose = moment.pose
        if share < 0.72:
            self._lower(pose, 1 - ease(share, 0, 0.72))
        else:
            track = Track.shuffle(spot + _STEP_BACK * self.place.facing, spot, pose.facing, pose.facing)
            walk(pose, track, (share - 0.72) / 0.28)

    def _drink(self, moment: Moment, share: float) -> None:
        pose = moment.pose
        thing = self.cue.action.object
        moment.held[thing] = drink(self.body, pose, self.cue.hand, thing, share, moment.view.bearing)
        moment.view = moment.view.closer(pose.at - self.place.spot, pose.height + 0.6, share)


_AT_THE_PLACE: dict[str, Callable[[Performer, Moment, float], None]] = {
    **dict.fromkeys(("grab", "put_on", "put_in"), Performer._handle),
    **dict.fromkeys(("open", "close"), Performer._swing_door),
    **dict.fromkeys(("switch_on", "switch_off"), Performer._switch),
}
_PERFORMANCES = _AT_THE_PLACE | {
    "walk": Performer._move,
    "run": Performer._move,
    "sit": Performer._sit,
    "stand": Performer._stand,
    "drink": Performer._drink,
}
