import json
from collections import Counter
from itertools import pairwise
from random import Random

import networkx as nx
import pytest
from conftest import SHARED, needs_shared
from hypothesis import given
from hypothesis import strategies as st

from svlta.generation.activity.chains import Chain, Traverser, blocks, chain_id, permutations
from svlta.generation.activity.graph import activity_graph
from svlta.generation.activity.rules import State, refusal, replay
from svlta.generation.activity.sentences import answerable, query, sentence
from svlta.generation.activity.vocabulary import ACTIONS, AGENTS, OBJECTS, ROOMS, SCENES, objects_in
from svlta.generation.homes.builtin import builtin_home

HOME = builtin_home(6)


def chain(start, *names):
    actions = tuple(ACTIONS[name] for name in names)
    states = replay(HOME, start, actions)
    assert len(states) == len(actions) + 1
    return Chain(HOME, actions, tuple(states))


@needs_shared
def test_the_vocabulary_is_the_authors():
    def listed(name):
        return {line.strip() for line in (SHARED / "svlta_release" / f"{name}_classes.txt").read_text().splitlines()}

    assert (set(ACTIONS), set(AGENTS), {*OBJECTS, *ROOMS}) == (listed("action"), listed("agent"), listed("object"))
    table = json.loads((SHARED / "svlta_release/situation_ids.json").read_text())
    for scene in SCENES:
        assert objects_in(scene) == {name for name in OBJECTS if scene in table[name]["scene ids"]}


@needs_shared
def test_the_released_sentences_are_those_that_we_would_write():
    differing = Counter()
    rows = json.loads((SHARED / "svlta_release/test.json").read_text())
    for row in rows:
        released, action = row["sentence"], ACTIONS[row["action"]]
        words = released.split()
        agent, scene = words[1], int(words[-1][-1])
        rooms = [(origin, room) for origin in ROOMS for room in ROOMS if action.is_move or origin == room]
        ours = {sentence(action, agent, scene, *pair) for pair in rooms}
        if released in ours:
            continue
        differing[action.kind] += 1
        if action.kind == "run":
            # A run within one room, which we never plan.
            assert released == f"the {agent} run to the {action.object} in the room{scene}"
        else:
            # The release words a few of its "put … back on" as "put … in".
            assert released.replace(" in the ", " back on the ", 1) in ours
    assert differing == {"run": 46, "put_on": 20}


@pytest.mark.parametrize(
    ("action", "origin", "words"),
    [
        ("grab milk", "kitchen", "grab the milk in the kitchen"),
        ("put milk in microwave", "kitchen", "put the milk in the microwave in the kitchen"),
        ("put milk back on the microwave", "kitchen", "put the milk back on the microwave in the kitchen"),
        ("walk to milk", "kitchen", "walk to the milk in the kitchen"),
        ("walk to milk", "bedroom", "walk through the door from bedroom to kitchen and walk to milk in the kitchen"),
        ("run to kitchen", "bedroom", "run through the door from bedroom to kitchen"),
    ],
)
def test_sentences_follow_the_papers_templates(action, origin, words):
    assert sentence(ACTIONS[action], "Male2", 3, origin, "kitchen") == f"the Male2 {words} in the room3"


def test_queries_are_plain_english():
    assert query(ACTIONS["grab milk"], "Male2", "kitchen") == "The man grabs the milk in the kitchen."
    assert (
        query(ACTIONS["put cutleryfork back on the sofa"], "Female1", "livingroom")
        == "The woman puts the fork on the sofa in the living room."
    )
    assert len({query(action, "Male1", "kitchen") for action in ACTIONS.values()}) == 96


def test_every_action_can_be_reached_from_every_other():
    assert nx.is_strongly_connected(activity_graph())
    assert not activity_graph().has_edge(ACTIONS["close fridge"], ACTIONS["grab paper"])


@pytest.mark.parametrize(
    ("state", "action", "reason"),
    [
        (State("sofa"), "grab milk", "not near"),
        (State("milk", held=("plate", "chips")), "grab milk", "no hand"),
        (State("fridge", held=("plate", "chips"), opened=("fridge",)), "close fridge", "no hand"),
        (State("tv", held=("plate", "chips")), "switch on tv", "no hand"),
        (State("tv", on=("tv",)), "switch on tv", "already on"),
        (State("fridge"), "close fridge", "already closed"),
        (State("fridge", held=("chips",)), "put chips in fridge", "closed"),
        (State("fridge", put=(("chips", "put_in", "fridge"),)), "grab chips", "closed"),
        (
            State("sofa", held=("plate",), put=(("mouse", "put_on", "sofa"),)),
            "put plate back on the sofa",
            "something else",
        ),
        (State("sofa", seated=True), "walk to tv", "seated"),
        (State("sofa"), "stand up", "not seated"),
        (State("sofa", held=("milk",)), "walk to milk", "already holds"),
        (State("milk"), "drink milk", "does not hold"),
        (State("fridge"), "run to kitchen", "already in"),
        (State("fridge"), "walk to salmon", "no such object"),
    ],
)
def test_impossible_actions_are_refused(state, action, reason):
    assert reason in refusal(HOME, state, ACTIONS[action])


def test_moves_that_look_alike_or_show_nothing_are_not_annotated():
    twice = chain(
        State("bed", held=("plate",)), "walk to sofa", "put plate back on the sofa", "walk to fridge", "walk to plate"
    )
    assert answerable(twice) == [False, True, True, False]
    hidden = State("bed", put=(("chips", "put_in", "fridge"),))
    assert answerable(chain(hidden, "walk to chips", "open fridge")) == [False, True]
    origin, goal = next(pair for pair, metres in HOME.metres.items() if 0 < metres < 2 and pair[1] in OBJECTS)
    assert answerable(chain(State(origin), f"walk to {goal}")) == [False]


@given(st.integers(0, 2**32), st.sampled_from(SCENES), st.sampled_from(["dfs", "bfs"]), st.integers(2, 13))
def test_chains_and_their_permutations_are_valid_paths_with_one_id(seed, scene, traversal, length):
    rng, home = Random(seed), builtin_home(scene)
    found = Traverser(home, [1.0] * len(ACTIONS), traversal, rng).chain(length)
    for order in permutations(found, 5, rng):
        assert replay(home, order.states[0], order.actions) == list(order.states)
        assert all(activity_graph().has_edge(*pair) for pair in pairwise(order.actions))
        assert set(blocks(order.actions)) == set(blocks(found.actions))
        assert chain_id(order.actions) == chain_id(found.actions)
