"""From a planned manuscript to its recipe, and a row for each annotated step."""

from dataclasses import replace

from svlta.generation.activity.chains import Chain, chain_id
from svlta.generation.activity.home import FPS
from svlta.generation.activity.sentences import query, sentence
from svlta.generation.planning.planner import Manuscript
from svlta.generation.recipes.format1 import PaperRecord, PaperStep, Thing
from svlta.generation.recipes.recipe import Simulator
from svlta.generation.recipes.stored import video_id_of
from svlta.generation.rows.table import Row


def annotate(manuscript: Manuscript, agent: str, seed: int, simulator: Simulator) -> list[Row]:
    chain = manuscript.chain
    record = _record(manuscript, agent, seed, simulator)
    text = record.to_json()
    boundaries = record.boundaries
    identity = chain_id(chain.actions)
    video_id = video_id_of(text)
    rows = []
    for index in manuscript.annotated:
        action = chain.actions[index]
        origin = chain.home.rooms[chain.states[index].place]
        room = record.steps[index].room
        row = Row(
            # Numbered by its action, because its order in time would hint at the answer.
            id=f"{video_id}-{action.index:02}",
            video_id=video_id,
            recipe=text,
            duration=boundaries[-1] / FPS,
            start=boundaries[index] / FPS,
            end=boundaries[index + 1] / FPS,
            sentence=sentence(action, agent, record.scene, origin, room),
            query=query(action, agent, room),
            action=action.name,
            verb=action.verb,
            object=action.object,
            room=room,
            scene=record.scene,
            agent=agent,
            chain_id=identity,
        )
        rows.append(row)
    return rows


def _record(manuscript: Manuscript, agent: str, seed: int, simulator: Simulator) -> PaperRecord:
    chain = manuscript.chain
    steps = tuple(
        PaperStep(action.name, chain.home.rooms[after.place], frames)
        for action, after, frames in zip(chain.actions, chain.states[1:], manuscript.frames, strict=True)
    )
    record = PaperRecord(simulator, chain.home.scene, agent, seed, chain.states[0], steps)
    return _for_virtualhome(record, chain) if simulator == "virtualhome" else record


def _for_virtualhome(record: PaperRecord, chain: Chain) -> PaperRecord:
    """Say which things are meant. A door or switch that no step comes to stays as it is, to shorten the lead-in."""
    start = record.start
    names = {start.place, *start.held}
    for action in chain.actions:
        names |= {action.object, action.target} - {""}
    opened = tuple(name for name in start.opened if name in names)
    on = tuple(name for name in start.on if name in names)
    things = tuple(Thing(name, chain.home.rooms[name], chain.home.instances[name]) for name in sorted(names))
    return replace(record, start=replace(start, opened=opened, on=on), things=things)
