"""What the planner is told about a scene graph."""

import pytest
from fakes.scene_graphs import furnished

from svlta.generation.activity.vocabulary import ROOMS, objects_in
from svlta.generation.virtualhome.homes import home_of
from svlta.generation.virtualhome.scenes import Scene

SCENE = 6


def home_from(graph):
    return home_of(Scene.read(graph.to_json(), "The graph"), SCENE)


def id_of(graph, name):
    return next(node["id"] for node in graph.nodes if node["class_name"] == name)


def test_every_object_has_a_place_and_routes_go_through_the_doors():
    home = home_from(furnished(SCENE))
    assert home.rooms.keys() == objects_in(SCENE) | ROOMS.keys()
    assert home.rooms["kitchencabinet"] == "kitchen"
    # These two stand at one wall, 7.6 m apart, and the door between their rooms is 3.5 m from that wall.
    assert home.metres["bathroomcabinet", "bed"] == pytest.approx(7.54 + 3.13 - 1, abs=0.1)
    assert ("stove", "fryingpan") in home.beside
    assert ("stove", "fridge") not in home.beside


def test_a_thing_in_a_closed_container_or_a_cluttered_seat_is_not_used():
    graph = furnished(SCENE)
    graph.edges.append({"from_id": id_of(graph, "milk"), "relation_type": "INSIDE", "to_id": id_of(graph, "fridge")})
    graph.add("milk", 24, 0, INSIDE=[id_of(graph, "kitchen")])
    graph.add("pillow", 8, 0, ON=[id_of(graph, "chair")])
    home = home_from(graph)
    assert home.instances["milk"] == 1
    assert "chair" not in home.rooms
