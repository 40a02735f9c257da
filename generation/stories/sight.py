"""Whether a camera can see something, worked out from geometry and without drawing."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from svlta.generation.activity.vocabulary import SEATS, unnumbered
from svlta.generation.homes.floorplan import CEILING, wall_boxes
from svlta.generation.homes.layout import Layout
from svlta.generation.recipes.recipe import Point, Shot
from svlta.generation.simulator.acting.cues import Rest

_BODY_RADIUS, _BODY_HEIGHT = 0.27, 1.8
_CHEST, _SEATED_CHEST = 1.3, 0.9
_MARGIN = 0.88  # how much of the frame, from its middle, is not its edge
_WIDEST = 9.0  # metres across the frame, at a thing's distance, beyond which it is too small to follow
SMALL_THINGS = ("cutleryfork", "facecream", "mouse")
_WIDEST_FOR_SMALL = 5.5
_HALF_FIXTURE = 0.4
_ALL_ROUND = ("table", "coffeetable", "sidetable")
# How far round from the front each can still be seen, in radians.
_ANY_SIDE, _THING, _FRONT, _INSIDE, _DRINK = math.pi, 1.3, 0.95, 0.7, 2.4


class Target(NamedTuple):
    """What must be seen of a step."""

    point: Point
    front: complex
    """The side from which it shows."""
    cone: float
    """How far round from the front it still does."""
    spot: complex
    """Where the person stands."""
    is_behind_them: bool
    """Whether their own body can hide it."""
    whole: tuple[Point, ...] = ()
    """The ends of a fixture, which must be in the frame too."""
    widest: float = _WIDEST


def thing_target(layout: Layout, rest: Rest, is_small: bool = False) -> Target:
    widest = _WIDEST_FOR_SMALL if is_small else _WIDEST
    place = layout.places[rest.place]
    x, y, z = rest.point(layout)
    front = place.frame.turn * -1j
    if rest.how == "put_in":
        # It is seen as it passes the opening.
        handle = complex(*place.point(place.use["touch"])[:2])
        opening = complex(x, y) + front * ((handle - complex(x, y)) / front).real
        return Target((opening.real, opening.imag, z + 0.12), front, _INSIDE, place.spot, True, widest=widest)
    cone = _ANY_SIDE if unnumbered(rest.place) in _ALL_ROUND else _THING
    return Target((x, y, z + 0.08), front, cone, place.spot, True, widest=widest)


def fixture_target(layout: Layout, name: str) -> Target:
    """A door's handle, a switch or a seat."""
    place = layout.places[name]
    x, y, z = place.point(place.use["touch"])
    front = place.frame.turn * -1j
    if name in SEATS:
        return Target((x, y, _SEATED_CHEST + 0.35), front, _THING, place.spot, False)
    hand = complex(x, y) + 0.06 * front
    ends = tuple((*place.point([across, 0, 0])[:2], z) for across in (-_HALF_FIXTURE, _HALF_FIXTURE))
    return Target((hand.real, hand.imag, z), front, _FRONT, place.spot, True, ends)


def drink_target(layout: Layout, name: str, turned: bool) -> Target:
    place = layout.places[name]
    return person_target(place.spot)._replace(front=-place.facing if turned else place.facing, cone=_DRINK)


def person_target(at: complex) -> Target:
    return Target((at.real, at.imag, _CHEST), 1, _ANY_SIDE, at, False)


def in_sight(layout: Layout, eyes: np.ndarray, targets: Sequence[Target]) -> np.ndarray:
    """Whether nothing in the home stands between each eye and each target: [eyes, targets]."""
    *columns, _, _ = zip(*targets, strict=True)
    points, fronts, cones, spots, behind = map(np.array, columns)
    rays = eyes[:, None] - points
    from_the_front = abs(np.angle(_flat(rays) / fronts)) <= cones
    own_body = behind & hidden_by(spots, eyes[:, None], points)
    return from_the_front & ~own_body & ~_blocked(_solids(layout), points, rays)


def hidden_by(person: complex | np.ndarray, eyes: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Whether somebody who stands there is in the line of sight."""
    rays = eyes - points
    flat = _flat(rays)
    share = ((person - _flat(points)) / flat).real
    gap = abs(_flat(points) + share * flat - person)
    return (share > 0) & (share < 1) & (gap < _BODY_RADIUS) & (points[..., 2] + share * rays[..., 2] < _BODY_HEIGHT)


def in_frame(shots: Sequence[Shot], targets: Sequence[Target]) -> np.ndarray:
    """Whether each target is large enough and clear of the edges, with the person's head in too: [shots, targets]."""
    points = np.array([_outline(target) for target in targets])
    offsets, widths = (part.reshape(len(shots), len(targets), -1) for part in on_screen(shots, points.reshape(-1, 3)))
    is_large = widths[..., 0] < [target.widest for target in targets]
    return is_large & (offsets[..., 0] < _MARGIN) & (offsets.max(axis=-1) < 1)


def _outline(target: Target) -> list[Point]:
    head = (target.spot.real, target.spot.imag, _BODY_HEIGHT - 0.1)
    return [target.point, head, *(target.whole or [target.point] * 2)]


def on_screen(shots: Sequence[Shot], points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far out each point is in a 4:3 frame, where its edge is 1, and how many metres the frame spans there."""
    eyes = np.array([shot.eye for shot in shots])
    ahead = np.array([shot.aim for shot in shots]) - eyes
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    right = np.cross(ahead, (0, 0, 1))
    right /= np.linalg.norm(right, axis=1, keepdims=True)
    across, depth, up = np.einsum("spk,ask->asp", points - eyes[:, None], [right, ahead, np.cross(right, ahead)])
    half_wide = np.maximum(depth, 1e-6) * np.tan(np.radians([[shot.degrees / 2] for shot in shots]))
    return np.maximum(abs(across), abs(up) * 4 / 3) / half_wide, 2 * half_wide


def _flat(points: np.ndarray) -> np.ndarray:
    return points[..., 0] + 1j * points[..., 1]


def _blocked(solids: np.ndarray, points: np.ndarray, rays: np.ndarray) -> np.ndarray:
    # The tiny slant keeps rays that run along an axis from dividing by zero.
    low, high = ((corner - points[:, None]) / (rays[:, :, None] + 1e-12) for corner in solids)
    enter = np.minimum(low, high).max(axis=-1)
    leave = np.maximum(low, high).min(axis=-1)
    # A solid that the point is inside is the furniture that it belongs to.
    return ((enter > 0) & (enter < leave) & (enter < 1)).any(axis=-1)


@lru_cache(maxsize=8)
def _solids(layout: Layout) -> np.ndarray:
    """The lowest and highest corners of each wall and piece: [2, solids, 3]."""
    boxes = [(box, CEILING) for box in wall_boxes(layout.plan.rooms)]
    boxes += [(piece.box, piece.size[2]) for room in layout.plan.rooms for piece in room.pieces]
    return np.array([[(*box[:2], 0) for box, _ in boxes], [(*box[2:], height) for box, height in boxes]])
