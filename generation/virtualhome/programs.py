"""A recipe as a functional program, such as `<char0> [walk] <fridge> (12)`."""

import json
from dataclasses import asdict, dataclass

import pyarrow as pa

from svlta.generation.activity.vocabulary import ACTIONS, CONTAINERS, SWITCHES
from svlta.generation.common.errors import NotFilmed
from svlta.generation.recipes.format1 import PaperRecord
from svlta.generation.recipes.stored import paper_record_of
from svlta.generation.video.render import videos_of
from svlta.generation.virtualhome.scenes import SIMULATOR, Node, Scene


@dataclass(frozen=True)
class Program:
    lead_in: list[str]
    """The lines that reach the recipe's starting state. They are not filmed."""
    script: list[str]
    """One line for each of the recipe's steps."""


def program_of(recipe: PaperRecord, scene: Scene) -> Program:
    """Ids differ between builds, so they come from the graph of the scene that will run the program."""
    nodes: dict[str, Node] = {}
    for name, room, instance in recipe.things:
        found = scene.instances(name, room)
        if instance >= len(found):
            raise NotFilmed(f"scene {recipe.scene} lacks the {name} in the {room} that the corpus was planned with")
        nodes[name] = found[instance]

    def line(kind: str, *names: str) -> str:
        things = "".join(f" <{nodes[name].class_name}> ({nodes[name].id})" for name in names if name)
        return f"<char0> [{SIMULATOR['verbs'][kind]}]{things}"

    actions = [ACTIONS[step.action] for step in recipe.steps]
    return Program(
        [line(*move) for move in _lead_in(recipe, nodes)],
        [line(action.kind, action.object, action.target) for action in actions],
    )


def listing(rows: pa.Table, scenes: list[Scene]) -> str:
    """One JSON object a line for each of the rows' videos."""
    lines = []
    for name, text in videos_of(rows).items():
        recipe = paper_record_of(text)
        about = {"video_id": name, "scene": recipe.scene, "agent": recipe.agent}
        frames = {"frames": [step.frames for step in recipe.steps]}
        lines.append(json.dumps(about | asdict(program_of(recipe, scenes[recipe.scene])) | frames) + "\n")
    return "".join(lines)


def _lead_in(recipe: PaperRecord, nodes: dict[str, Node]) -> list[tuple[str, str]]:
    start = recipe.start
    errands = []
    # Doors and switches come first, as they need a free hand.
    for name, node in nodes.items():
        if name in CONTAINERS and (name in start.opened) != ("OPEN" in node.states):
            errands.append(("open" if name in start.opened else "close", name))
        if name in SWITCHES and (name in start.on) != ("ON" in node.states):
            errands.append(("switch_on" if name in start.on else "switch_off", name))
    # Nobody can walk to what they hold, so a thing at whose place the video starts is fetched last.
    errands += [("grab", name) for name in sorted(start.held, key=lambda name: name == start.place)]
    moves = []
    for kind, name in errands:
        moves += [("walk", name), (kind, name)]
    if not errands or errands[-1][1] != start.place:
        moves.append(("walk", start.place))
    if start.seated:
        moves.append(("sit", start.place))
    return moves
