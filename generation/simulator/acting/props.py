"""Where the things that move are: at rest, or swinging on a hinge."""

import cmath
import math

import numpy as np

from svlta.generation.homes.layout import Layout
from svlta.generation.homes.places import Place
from svlta.generation.simulator.acting.body import UP, Vec, lifted, placed
from svlta.generation.simulator.acting.cues import Rest
from svlta.generation.simulator.acting.holding import HELD, outline
from svlta.generation.simulator.graphics.renderer import p3d

_CLEAR = 0.04
_LIFTED = 0.01  # off its shelf


def resting(layout: Layout, thing: str, rest: Rest) -> tuple[Vec, float]:
    """Where a thing stands and which way it points: its label to the room, or its handle to the person."""
    place = layout.places[rest.place]
    at = Vec(*rest.point(layout))
    if "upright" in HELD[thing]:
        return at, cmath.phase(place.frame.turn * 1j) - place.frame.side * (0.0 if rest.how else 0.25)
    return at, cmath.phase(complex(at.x, at.y) - place.spot)


def way_out(layout: Layout, thing: str, rest: Rest) -> Vec:
    """The straight move that takes a thing from its slot to just clear of a cupboard's front. Zero anywhere else."""
    place = layout.places[rest.place]
    if "hinge" not in place.use:
        return Vec(0)
    hinge, axis, degrees = place.use["hinge"]
    outwards = lifted(place.frame.turn * -1j)
    points = (outline(thing) @ np.asarray(placed(*resting(layout, thing, rest))))[:, :3] - place.point(hinge)
    out = points @ np.asarray(outwards)
    distance = _CLEAR - out.min()
    # A door that drops open is a ramp.
    ramp = (out.max() + distance) / math.tan(math.radians(degrees)) if axis == "x" else -math.inf
    return outwards * distance + UP * max(ramp - points[:, 2].min(), _LIFTED)


def door_turn(place: Place, opened: float) -> p3d.LMatrix4f:
    """What moves a closed door, in the world, to where it is when this far open."""
    hinge, axis, degrees = place.use["hinge"]
    about = UP * place.frame.side if axis == "z" else lifted(place.frame.turn)
    pivot = Vec(*place.point(hinge))
    return (
        p3d.LMatrix4f.translate_mat(-pivot)
        * p3d.LMatrix4f.rotate_mat(degrees * opened, about)
        * p3d.LMatrix4f.translate_mat(pivot)
    )
