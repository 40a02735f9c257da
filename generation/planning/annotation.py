"""From a planned manuscript to its recipe, and a row for each annotated step."""

import hashlib
from dataclasses import replace

from svlta.generation.activity.chains import Chain, chain_id
from svlta.generation.activity.home import FPS
from svlta.generation.activity.sentences import query, sentence
from svlta.generation.planning.planner import Manuscript
from svlta.generation.recipe import Recipe, Simulator, Step, Thing
from svlta.generation.rows.table import Row


def annotate(manuscript: Manuscript, agent: str, seed: int, simulator: Simulator) -> list[Row]:
    chain = manuscript.chain
    recipe = _recipe(manuscript, agent, seed, simulator)
    text = recipe.to_json()
    boundaries = recipe.boundaries
    identity = chain_id(chain.actions)
    # Named by content, so that files and answers that belong to another corpus's video can never pass for this one's.
    # The letter keeps spreadsheets from reading a name such as 12e4 as a number.
    video_id = "v" + hashlib.sha256(text.encode()).hexdigest()[:14]
    rows = []
    for index in manuscript.annotated:
        action = chain.actions[index]
        origin = chain.home.rooms[chain.states[index].place]
        room = recipe.steps[index].room
        row = Row(
            # Numbered by its action, because its order in time would hint at the answer.
            id=f"{video_id}-{action.index:02}",
            video_id=video_id,
            recipe=text,
            duration=boundaries[-1] / FPS,
            start=boundaries[index] / FPS,
            end=boundaries[index + 1] / FPS,
            sentence=sentence(action, agent, recipe.scene, origin, room),
            query=query(action, agent, room),
            action=action.name,
            verb=action.verb,
            object=action.object,
            room=room,
            scene=recipe.scene,
            agent=agent,
            chain_id=identity,
        )
        rows.append(row)
    return rows


def _recipe(manuscript: Manuscript, agent: str, seed: int, simulator: Simulator) -> Recipe:
    chain = manuscript.chain
    steps = tuple(
        Step(action.name, chain.home.rooms[after.place], frames)
        for action, after, frames in zip(chain.actions, chain.states[1:], manuscript.frames, strict=True)
    )
    recipe = Recipe(simulator, chain.home.scene, agent, seed, chain.states[0], steps)
    return _for_virtualhome(recipe, chain) if simulator == "virtualhome" else recipe


def _for_virtualhome(recipe: Recipe, chain: Chain) -> Recipe:
    """Say which things are meant. A door or switch that no step comes to stays as it is, to shorten the lead-in."""
    start = recipe.start
    names = {start.place, *start.held}
    for action in chain.actions:
        names |= {action.object, action.target} - {""}
    opened = tuple(name for name in start.opened if name in names)
    on = tuple(name for name in start.on if name in names)
    things = tuple(Thing(name, chain.home.rooms[name], chain.home.instances[name]) for name in sorted(names))
    return replace(recipe, start=replace(start, opened=opened, on=on), things=things)
