"""Whatever a slot takes fits there, can be reached, and can be seen when it should be."""

import cmath
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from collisions import crossed, drawn, edges_cross, near, normals
from scipy.spatial import ConvexHull

from svlta.generation.activity.vocabulary import ACTIONS, OBJECTS, PORTABLES
from svlta.generation.homes.floorplan import Piece
from svlta.generation.homes.places import place_at
from svlta.generation.homes.plan import CATALOGUE
from svlta.generation.homes.plane import Frame
from svlta.generation.homes.surfaces import SLOTS
from svlta.generation.simulator.acting.body import Body, Pose, Vec
from svlta.generation.simulator.acting.camera import view_of
from svlta.generation.simulator.acting.gait import feet_together
from svlta.generation.simulator.acting.holding import HELD
from svlta.generation.simulator.acting.props import door_turn
from svlta.generation.simulator.assets import Colours, kitchen
from svlta.generation.simulator.drawing.baking import built
from svlta.generation.simulator.graphics.mesh import Shape

GREY = Colours(*["#808080"] * 6)
NO_OBSTACLE = np.array([[50.0, 50, 51, 51]])
TOUCHING = 0.003  # a thing may sink this far into what it stands on
UNDERSIDE = 0.02  # the part of a thing, from the bottom up, that must be over the surface


def triangles(shape):
    """[triangle, corner, xyz]"""
    return np.concatenate([mesh.points[mesh.triangles] for mesh in shape.meshes])


def collide(solid, faces):
    """Whether any of the triangles passes through a convex solid, or lies inside it."""
    faces = near(faces, solid)
    return inside(faces.reshape(-1, 3), solid.reshape(-1, 3)).any() or (
        edges_cross(solid, faces) or edges_cross(faces, solid)
    )


def inside(points, cloud):
    planes = ConvexHull(cloud).equations
    return (points @ planes[:, :-1].T + planes[:, -1] < 0).all(axis=1)


@cache
def outline(thing):
    return np.unique(triangles(built(thing, GREY)).reshape(-1, 3), axis=0)


@cache
def sprinkled(thing, count=40):
    """Points spread evenly over a thing's surface."""
    faces = triangles(built(thing, GREY))
    areas = np.linalg.norm(normals(faces), axis=1)
    rng = np.random.default_rng(0)
    chosen = faces[rng.choice(len(faces), count, p=areas / areas.sum())]
    return np.einsum("pc,pcx->px", rng.dirichlet((1, 1, 1), count), chosen)


@dataclass
class Holder:
    """A surface or a cupboard that stands alone against the wall y = 0."""

    how: str
    kind: str
    side: int

    @cached_property
    def place(self):
        carrier = "worktop" if self.kind == "microwave" else self.kind
        size = tuple(CATALOGUE["pieces"][carrier]["size"])
        piece = Piece(carrier, Frame(0, 1), size, self.kind if self.kind in OBJECTS else "")
        return place_at(SimpleNamespace(name="room"), piece, self.side, NO_OBSTACLE)

    @property
    def slots(self):
        return [np.array(self.place.point(slot)) for slot in SLOTS[self.how][self.kind]["slots"]]

    @property
    def takes(self):
        return SLOTS[self.how][self.kind].get("takes", PORTABLES)

    def faces(self, opened=0.0):
        shape = Shape()
        if self.kind == "worktop":
            kitchen.worktop(shape, GREY, 0.55)
        else:
            shape = built(self.kind, GREY)
        if self.kind not in OBJECTS:
            return triangles(shape)
        mirror, origin = (self.side, 1, 1), self.place.point([0, 0, 0])
        faces = triangles(shape) * mirror + origin
        if "door" in shape.parts:
            turn = np.array(door_turn(self.place, opened))
            door = triangles(shape.parts["door"]) * mirror + origin
            faces = np.concatenate([faces, door @ turn[:3, :3] + turn[3, :3]])
        return faces[:, :: self.side]

    def stood(self, thing, slot, points):
        """A thing's points, with its label to the room or its handle to the person."""
        away = 1j if "upright" in HELD[thing] else complex(*slot[:2]) - self.place.spot
        flat = (points[:, 0] + 1j * points[:, 1]) * away / abs(away) * -1j
        return np.column_stack([flat.real, flat.imag, points[:, 2]]) + slot

    def space(self, slot):
        """The convex solid round everything that can stand in the slot."""
        points = np.concatenate([self.stood(thing, slot, outline(thing)) for thing in self.takes])
        points[:, 2] = np.maximum(points[:, 2], slot[2] + TOUCHING)
        return points[ConvexHull(points).simplices]


def holders(*hows):
    found = [Holder(how, kind, side) for how in hows for kind in SLOTS[how] for side in (1, -1)]
    return pytest.mark.parametrize("holder", found, ids=lambda holder: f"{holder.how}-{holder.kind}{holder.side:+}")


def test_everything_has_a_cupboard_and_the_papers_puts_are_possible():
    assert {thing for entry in SLOTS["put_in"].values() for thing in entry["takes"]} == set(PORTABLES)
    for action in ACTIONS.values():
        if action.target:
            assert action.object in SLOTS[action.kind][action.target].get("takes", PORTABLES)


@holders("put_on", "put_in")
def test_things_pass_through_nothing(holder):
    spaces = [holder.space(slot) for slot in holder.slots]
    faces = holder.faces()
    for index, space in enumerate(spaces):
        assert space[..., 1].max() < 0, f"slot {index} reaches the wall"
        assert not collide(space, faces), f"slot {index}"
    assert not any(collide(one, other) for one, other in combinations(spaces, 2))


@holders("put_on", "put_in")
def test_nothing_floats_or_hangs_over_an_edge(holder):
    corners = holder.faces().reshape(-1, 3)
    for slot in holder.slots:
        surface = corners[abs(corners[:, 2] - slot[2]) <= TOUCHING, :2]
        for thing in holder.takes:
            underside = outline(thing)[outline(thing)[:, 2] < UNDERSIDE]
            assert inside(holder.stood(thing, slot, underside)[:, :2], surface).all(), (thing, slot)


@holders("put_on", "put_in")
def test_either_hand_reaches_every_grip(holder):
    spot, facing = holder.place.spot, cmath.phase(holder.place.facing)
    for slot in holder.slots:
        for thing in holder.takes:
            goal = Vec(*holder.stood(thing, slot, np.array([HELD[thing]["grip"]]))[0])
            for body, hand in ((Body(woman), hand) for woman in (True, False) for hand in (0, 1)):
                pose = Pose(spot, facing, feet_together(spot, facing))
                body.reach(pose, hand, goal, goal, 1.0)
                assert (body.solve(pose)[1][hand] - goal).length() < 0.01, (thing, slot)


@holders("put_in")
def test_what_is_inside_shows_only_while_the_door_is_open(holder):
    view = view_of.__wrapped__(SimpleNamespace(places={holder.kind: holder.place}, screens=NO_OBSTACLE), holder.kind)
    flat = holder.place.spot + cmath.rect(view.distance, view.bearing)
    eye = np.array([flat.real, flat.imag, view.height])
    closed, opened = (drawn(holder.faces(share), eye) for share in (0.0, 1.0))
    for slot in holder.slots:
        for thing in holder.takes:
            points = holder.stood(thing, slot, sprinkled(thing)) + np.array([0, 0, TOUCHING])
            eyes = np.tile(eye, (len(points), 1))
            assert crossed(points, eyes, closed).all(), (thing, slot)
            assert crossed(points, eyes, opened).mean() <= 0.3, (thing, slot)


@pytest.mark.parametrize("seat", ["sofa", "bench", "bed"])
def test_a_seats_slot_is_clear_of_whoever_sits(seat):
    holder = Holder("put_on", seat, 1)
    half_a_person = 0.28
    for slot in holder.slots:
        assert holder.space(slot)[..., 0].max() < holder.place.use["touch"][0] - half_a_person
