"""The commonsense activity graph: an edge says that one action may follow another."""

from functools import cache
from itertools import permutations

import networkx as nx

from svlta.generation.activity.vocabulary import ACTIONS, OBJECTS, ROOMS, RULES, SEATS, Action


@cache
def activity_graph() -> nx.DiGraph:
    sites = {action: _sites(action) for action in ACTIONS.values()}
    graph = nx.DiGraph()
    graph.add_nodes_from(sites)
    graph.add_edges_from(
        (first, second)
        for first, second in permutations(sites, 2)
        if second.kind in RULES["follows"][first.kind]
        and (second.is_move or sites[first] & sites[second])
        and not (first.target and second.kind in ("walk", "grab") and second.object == first.object)
    )
    return graph


def _sites(action: Action) -> set[str]:
    """Every place where the action can end."""
    if action.kind == "drink":
        return {*OBJECTS, *ROOMS}
    if action.kind == "stand":
        return set(SEATS)
    if action.target:
        return {action.target}
    return {action.object} | {put.target for put in ACTIONS.values() if put.target and put.object == action.object}
