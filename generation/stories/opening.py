"""How a story starts: where people stand, and the state that a script's first steps take for granted."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from svlta.generation.activity.household import Situation, Stance, World
from svlta.generation.activity.rules import HANDS, has_room
from svlta.generation.activity.vocabulary import CONTAINERS, PORTABLES, ROOMS, SEATS, SWITCHES, unnumbered
from svlta.generation.common.errors import SVLTAError
from svlta.generation.homes.layout import Layout
from svlta.generation.homes.story_home import as_furnished, story_home
from svlta.generation.stories.lines import Line
from svlta.generation.stories.routines import things_for
from svlta.generation.stories.traffic import crowded

Put = tuple[str, str, str]
Track = Sequence[Line]


def opening_for(tracks: Sequence[Track], layout: Layout) -> Situation:
    held = _held(tracks)
    put = [entry for entry in as_furnished(layout) if all(entry[0] not in things for things in held)]
    for thing, places in _whereabouts(tracks, layout).items():
        if all(thing not in things for things in held):
            put = _with(put, thing, places, layout)
    rooms = story_home(layout).rooms
    opened = tuple(name for name in CONTAINERS if name in rooms and _starts_open(name, tracks, put))
    on = tuple(name for name in SWITCHES if name in rooms and _first_kinds(name, tracks, _SWITCHING) == {"switch_off"})
    world = World(opened, on, tuple(put))
    people: list[Stance] = []
    for track, things in zip(tracks, held, strict=True):
        people.append(replace(_stance(track, world, layout, [other.place for other in people]), held=things))
    return Situation(world, tuple(people))


def standing_room(layout: Layout, room: str, taken: Sequence[str]) -> str:
    """A free spot on the open floor: in the room, or else as near to it as can be."""
    spots = [place for place in story_home(layout).rooms if unnumbered(place) in ROOMS]
    free = [spot for spot in spots if not crowded(layout, spot, taken)]
    return min(free, key=lambda spot: 0 if unnumbered(spot) == room else layout.metres(room, spot))


_SWITCHING = ("switch_on", "switch_off")


def _first_kinds(name: str, tracks: Sequence[Track], kinds: Sequence[str]) -> set[str]:
    """Which of the kinds of action each person first does to the object."""
    uses = ([line.action.kind for line in track if line.action.object == name] for track in tracks)
    return {first for own in uses if (first := next((kind for kind in own if kind in kinds), None))}


def _held(tracks: Sequence[Track]) -> list[tuple[str, ...]]:
    """What each person puts down or drinks without having grabbed it."""
    held: list[tuple[str, ...]] = []
    for track in tracks:
        if any(line.routine for line in track):
            track = track[: [bool(line.routine) for line in track].index(True)]
        first = {thing: _first_kinds(thing, [track], ("grab", "put_on", "put_in", "drink")) for thing in PORTABLES}
        things = [thing for thing in PORTABLES if first[thing] - {"grab"} and thing not in sum(held, ())]
        if len(things) > HANDS:
            raise SVLTAError(f"Somebody uses {', '.join(things)} without grabbing them, and has only {HANDS} hands.")
        held.append(tuple(things))
    return held


def _whereabouts(tracks: Sequence[Track], layout: Layout) -> dict[str, list[tuple[str, str]]]:
    """Where things must or might start, if not where the home has them."""
    storage = story_home(layout).storage
    put_away = {line.action.object for track in tracks for line in _before_grabs(track) if line.action.target}
    found: dict[str, list[tuple[str, str]]] = {}
    for track in tracks:
        for line, container in _with_container_at_hand(track):
            thing = line.action.object
            if thing not in PORTABLES or thing in found or thing in put_away:
                continue
            suited = [spot for spot in storage if thing in storage[spot].takes]
            if line.source:
                found[thing] = [spot for spot in suited if line.source in (spot[1], unnumbered(spot[1]))]
                # What is in the microwave is taken from it, and what is on it, off it.
                found[thing].sort(key=lambda spot: spot[0] != "put_in")
                if not found[thing]:
                    raise SVLTAError(f"{line.label}: in this home, the {thing} cannot start there.")
            elif line.action.kind in ("grab", "reach") and ("put_in", container) in suited:
                found[thing] = [("put_in", container)]
            else:
                found[thing] = []
    for_routines = (thing for track in tracks for line in track if line.routine for thing in things_for(line.routine))
    return found | {thing: [] for thing in for_routines if thing not in found}


def _before_grabs(track: Track) -> Iterator[Line]:
    """The lines whose object this person has not yet grabbed."""
    grabbed = set()
    for line in track:
        if line.action.kind == "grab":
            grabbed.add(line.action.object)
        if line.action.object not in grabbed:
            yield line


def _with_container_at_hand(track: Track) -> Iterator[tuple[Line, str]]:
    """Each line, with the container that the person has just opened, unless they go on to put the thing into it."""
    container = ""
    for index, line in enumerate(track):
        action = line.action
        stowed = (other.action for other in track[index + 1 : index + 4] if other.action.kind == "put_in")
        goes_in = any((put.object, put.target) == (action.object, container) for put in stowed)
        used_between = any(other.action.kind in ("drink", "wait", "close") for other in track[index + 1 : index + 2])
        yield line, "" if goes_in and not used_between else container
        if action.kind == "open":
            container = action.object
        elif action.kind not in ("grab", "wait", "reach", "drink", "put_in") or line.routine:
            container = ""


def _with(put: list[Put], thing: str, wanted: Iterable[tuple[str, str]], layout: Layout) -> list[Put]:
    """The thing in the first wanted spot that has room, or else where it is, or else on any bare surface."""
    home = story_home(layout)
    others = [entry for entry in put if entry[0] != thing]
    as_it_is = [(how, place) for name, how, place in put if name == thing]
    bare = [spot for spot in home.storage if spot[0] == "put_on" and thing in home.storage[spot].takes]
    bare.sort(key=lambda spot: (spot[1] in (*SEATS, *CONTAINERS), home.rooms[spot[1]] != "kitchen"))
    for how, place in (*wanted, *as_it_is, *bare):
        if has_room(home, others, how, place):
            return [*others, (thing, how, place)]
    raise SVLTAError(f"This home has no {thing}, and no room for one.")


def _starts_open(name: str, tracks: Sequence[Track], put: Sequence[Put]) -> bool:
    """Somebody closes it or uses its inside, and nobody has opened it first."""
    inside = {thing for thing, how, place in put if (how, place) == ("put_in", name)}
    firsts = set()
    for track in tracks:
        for action in (line.action for line in track):
            if action.object == name and action.kind in ("open", "close"):
                firsts.add(action.kind)
                break
            if (action.kind, action.target) == ("put_in", name) or (action.kind == "grab" and action.object in inside):
                firsts.add("use")
                break
    return bool(firsts) and "open" not in firsts


def _stance(track: Track, world: World, layout: Layout, taken: Sequence[str]) -> Stance:
    """On the open floor of the first room that they go to; seated, if they begin by standing up."""
    rooms = story_home(layout).rooms
    places = {thing: place for thing, _, place in world.put}
    actions = [line.action for line in track if line.action.kind not in ("wait", "drink")]
    goals = (action.target or places.get(action.object, action.object) for action in actions)
    goal = next((goal for goal in goals if goal in rooms), "livingroom")
    if actions and actions[0].kind == "stand":
        seats = [seat for seat in SEATS if seat in rooms and not crowded(layout, seat, taken)]
        if seats:
            return Stance(min(seats, key=lambda seat: layout.metres(seat, goal)), seated=True)
    room = rooms[goal]
    if actions and actions[0].is_move and unnumbered(goal) in ROOMS:
        room = min((other for other in ROOMS if other != room), key=lambda other: layout.metres(other, goal))
    return Stance(standing_room(layout, room, taken))
