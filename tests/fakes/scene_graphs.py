"""Small homes in the form of VirtualHome's scene graphs: four rooms in a row, with things along two walls."""

import json
from itertools import pairwise

from svlta.generation.activity.vocabulary import CONTAINERS, SCENES, SWITCHES, objects_in
from svlta.generation.virtualhome.scenes import graph_file

ROOM_SIDE = 8  # metres
CONTENTS = {
    "bathroom": "bathroomcabinet facecream faucet",
    "bedroom": "bed cabinet chair computer folder mouse paper",
    "livingroom": "bench chips cutleryfork juice remotecontrol sofa tv waterglass wineglass",
    "kitchen": "cereal dishwasher fridge kitchencabinet microwave milk plate salmon stove toaster",
}


class Graph:
    def __init__(self):
        self.nodes = []
        self.edges = []

    def add(self, name, x, z, side=0.4, **relations):
        """Give the new node's id. Each keyword is a relation, with the ids of the nodes at its other end."""
        number = len(self.nodes) + 1
        box = {"center": [x, 1, z], "size": [side, 1, side]}
        states = ["CLOSED"] if name in CONTAINERS else ["OFF"] if name in SWITCHES else []
        # VirtualHome spells this one class otherwise than the vocabulary.
        spelling = "kitchencabinets" if name == "kitchencabinet" else name
        self.nodes.append({"id": number, "class_name": spelling, "bounding_box": box, "states": states})
        for relation, others in relations.items():
            self.edges += [{"from_id": number, "relation_type": relation, "to_id": other} for other in others]
        return number

    def to_json(self):
        return json.dumps({"nodes": self.nodes, "edges": self.edges})


def furnished(scene):
    """A home with what the vocabulary gives the scene. Its frying pan stands on the stove."""
    graph = Graph()
    present = objects_in(scene)
    rooms = [graph.add(name, index * ROOM_SIDE, 0, ROOM_SIDE) for index, name in enumerate(CONTENTS)]
    for index, neighbours in enumerate(pairwise(rooms)):
        graph.add("door", (index + 0.5) * ROOM_SIDE, 0, BETWEEN=neighbours)
    for index, (room, contents) in enumerate(zip(rooms, CONTENTS.values(), strict=True)):
        for slot, name in enumerate(contents.split()):
            if name not in present:
                continue
            x = index * ROOM_SIDE + 1.6 * (slot // 2 - 2)
            z = 3.5 if slot % 2 else -3.5
            thing = graph.add(name, x, z, INSIDE=[room])
            if name == "stove" and "fryingpan" in present:
                graph.add("fryingpan", x, z, INSIDE=[room], ON=[thing])
    return graph


def write_graphs(folder):
    for scene in SCENES:
        graph_file(folder, scene).write_text(furnished(scene).to_json())
    return folder
