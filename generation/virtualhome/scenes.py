"""VirtualHome's scene graphs: what stands in which room, and how far apart."""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from pathlib import Path

import networkx as nx
from pydantic import BaseModel, ConfigDict, ValidationError

from svlta.generation.activity.vocabulary import ROOMS
from svlta.generation.common.errors import SVLTAError, first_problem
from svlta.generation.common.files import data_file

SIMULATOR = data_file(__file__, "simulator")
MAX_BYTES = 64 * 2**20


class Box(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    center: tuple[float, float, float]
    size: tuple[float, float, float]


class Node(BaseModel):
    id: int
    class_name: str
    bounding_box: Box | None = None
    states: list[str] = []

    @property
    def name(self) -> str:
        """Its class, as the vocabulary spells it."""
        return SIMULATOR["spellings"].get(self.class_name, self.class_name)


class Edge(BaseModel):
    from_id: int
    relation_type: str
    to_id: int


class _Graph(BaseModel):
    nodes: list[Node]
    edges: list[Edge]


@dataclass(frozen=True, eq=False)
class Scene:
    nodes: dict[int, Node]
    related: dict[tuple[int, str], list[Node]]
    """What a node is INSIDE, ON or BETWEEN, and under CARRIES what lies on it."""

    @classmethod
    def read(cls, text: str, source: object) -> "Scene":
        try:
            graph = _Graph.model_validate_json(text)
        except ValidationError as error:
            raise SVLTAError(f"{source} is not a VirtualHome scene graph: {first_problem(error)}.") from None
        nodes = {node.id: node for node in sorted(graph.nodes, key=lambda node: node.id) if node.bounding_box}
        related = defaultdict(list)
        for edge in graph.edges:
            if edge.from_id in nodes and edge.to_id in nodes:
                related[edge.from_id, edge.relation_type].append(nodes[edge.to_id])
                if edge.relation_type == "ON":
                    related[edge.to_id, "CARRIES"].append(nodes[edge.from_id])
        return cls(nodes, dict(related))

    @classmethod
    def saved(cls, folder: Path, scene: int) -> "Scene":
        path = graph_file(folder, scene)
        if not path.is_file():
            raise SVLTAError(f"{folder} has no {path.name}, the graph of scene {scene}.")
        if path.stat().st_size > MAX_BYTES:
            raise SVLTAError(f"{path} is larger than the limit of {MAX_BYTES // 2**20} MB.")
        return cls.read(path.read_text(encoding="utf-8-sig", errors="replace"), path)

    def linked(self, node: Node, relation: str) -> list[Node]:
        return self.related.get((node.id, relation), [])

    def room_of(self, node: Node) -> Node | None:
        return next((other for other in (node, *self.linked(node, "INSIDE")) if other.name in ROOMS), None)

    def instances(self, name: str, room: str) -> list[Node]:
        """The things of a class in rooms of a type, in the order of their ids. A room counts as being in itself."""
        return self._instances.get((name, room), [])

    def metres(self, origin: Node, target: Node) -> float:
        """From edge to edge, through the doors."""
        start, end = self.room_of(origin), self.room_of(target)
        if start is end:
            return gap(origin, target)
        routes = (
            gap(origin, first) + self._between_doors[first.id][last.id] + gap(last, target)
            for first, last in product(self._doors_of(start), self._doors_of(end))
            if last.id in self._between_doors[first.id]
        )
        return max(gap(origin, target), min(routes, default=0))

    def _doors_of(self, room: Node | None) -> list[Node]:
        return [door for door in self._doors if room in self.linked(door, "BETWEEN")]

    @cached_property
    def _instances(self) -> dict[tuple[str, str], list[Node]]:
        found = defaultdict(list)
        for node in self.nodes.values():
            if room := self.room_of(node):
                found[node.name, room.name].append(node)
        return found

    @cached_property
    def _doors(self) -> list[Node]:
        return [node for node in self.nodes.values() if self.linked(node, "BETWEEN")]

    @cached_property
    def _between_doors(self) -> dict[int, dict[int, float]]:
        routes = nx.Graph()
        routes.add_nodes_from(door.id for door in self._doors)
        routes.add_weighted_edges_from(
            (one.id, other.id, gap(one, other))
            for one, other in combinations(self._doors, 2)
            if any(room in self.linked(other, "BETWEEN") for room in self.linked(one, "BETWEEN"))
        )
        return dict(nx.all_pairs_dijkstra_path_length(routes))


def graph_file(folder: Path, scene: int) -> Path:
    """Named as VirtualHome's example graphs are, which count from 1."""
    return folder / f"TestScene{scene + 1}_graph.json"


def gap(one: Node, other: Node) -> float:
    """The metres of floor between two things. A room counts as its centre, which is where a run ends."""
    assert one.bounding_box and other.bounding_box
    sizes = [node.bounding_box.size for node in (one, other) if node.bounding_box and node.name not in ROOMS]
    gaps = []
    for axis in (0, 2):  # Unity's y is up
        apart = abs(one.bounding_box.center[axis] - other.bounding_box.center[axis])
        gaps.append(max(apart - sum(size[axis] for size in sizes) / 2, 0))
    return math.hypot(*gaps)
