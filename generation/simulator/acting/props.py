"""Where the things that move are: at rest, or swinging on a hinge."""

import cmath

from svlta.generation.homes.layout import Layout
from svlta.generation.homes.places import Place
from svlta.generation.simulator.acting.body import UP, Vec, lifted
from svlta.generation.simulator.acting.cues import Rest
from svlta.generation.simulator.acting.holding import HELD
from svlta.generation.simulator.graphics.renderer import p3d


def resting(layout: Layout, thing: str, rest: Rest) -> tuple[Vec, float]:
    """Where a thing stands and which way it points: its label to the room, or its handle to the person."""
    place = layout.places[rest.place]
    at = Vec(*rest.point(layout))
    if "upright" in HELD[thing]:
        return at, cmath.phase(place.frame.turn * 1j) - place.frame.side * (0.0 if rest.how else 0.25)
    return at, cmath.phase(complex(at.x, at.y) - place.spot)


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
