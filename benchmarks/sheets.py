"""Contact sheets of every object, room, person and action: python benchmarks/sheets.py OUT [SHEET…]"""

import sys
from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image, ImageDraw

import svlta
from svlta.generation.activity.chains import Traverser
from svlta.generation.activity.rules import State, replay
from svlta.generation.activity.vocabulary import ACTIONS, AGENTS, OBJECTS, PORTABLES, ROOMS, SCENES, Action, objects_in
from svlta.generation.homes.builtin import builtin_home
from svlta.generation.homes.layout import Layout, layout
from svlta.generation.homes.people import AGENT_LOOKS, Looks, describe, new_people
from svlta.generation.recipes.format1 import PaperRecord, PaperStep
from svlta.generation.recipes.recipe import Recipe, Shot
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.simulator.acting.body import Body, Pose, Vec
from svlta.generation.simulator.acting.gait import feet_together
from svlta.generation.simulator.assets import Colours
from svlta.generation.simulator.drawing.baking import baked, built
from svlta.generation.simulator.drawing.scenery import Scenery
from svlta.generation.simulator.drawing.stage import stage
from svlta.generation.simulator.graphics.renderer import attach, p3d, shared_renderer
from svlta.generation.stories.routines import ROUTINES
from svlta.generation.video.frames import draw

Pictures = Iterator[tuple[str, np.ndarray]]

_UNDOING = ("shut a door", "save energy")  # routines that need something to be open or on


def alone(name: str, scene: int, size: tuple[int, int] = (336, 336)) -> np.ndarray:
    """The object on a plain ground, from the front and a little above, as it is when closed and off."""
    root = p3d.NodePath("alone")
    root.set_bin("near", 0)
    shape = built(name, Colours(**layout(scene).plan.colours))
    node = attach(root, name, baked(shape) + (baked(shape.parts["door"]) if "door" in shape.parts else []))
    low, high = node.get_tight_bounds()
    flat = name in PORTABLES and high.z - low.z < 0.12
    towards = Vec(-0.6, -0.5, 0.9) if flat else Vec(-0.42, -1, 0.36)
    camera = root.attach_new_node(p3d.Camera("camera"))
    camera.node().get_lens().set_fov(30, 30)
    camera.node().get_lens().set_near_far(0.2, 20)
    camera.set_pos((low + high) / 2 + towards.normalized() * (high - low).length() * 1.95)
    camera.look_at(p3d.LPoint3f((low + high) / 2))
    return shared_renderer().draw(camera, size)


def recipe_for(action: Action, scene: int, agent: str, rng: Random, start: State | None = None) -> Recipe:
    """A video of the one action at its natural pace."""
    home = builtin_home(scene)
    start = start or Traverser(home, [1.0] * len(ACTIONS), "dfs", rng).start_for(action)
    place = replay(home, start, [action])[1].place
    step = PaperStep(action.name, home.rooms[place], home.natural_frames(action, start.place, place))
    return PaperRecord("builtin", scene, agent, rng.randrange(2**32), start, (step,)).recipe()


def objects(rng: Random) -> Pictures:
    for label, name in ((label, name) for name, label in OBJECTS.items()):
        yield label, alone(name, rng.choice([scene for scene in SCENES if name in objects_in(scene)]), (224, 224))


def rooms(rng: Random) -> Pictures:
    for scene in SCENES:
        for room in ROOMS:
            recipe = recipe_for(ACTIONS[f"run to {room}"], scene, rng.choice(list(AGENTS)), rng)
            yield f"scene {scene}, {ROOMS[room]}", next(draw(recipe, [recipe.frames - 1]))


def from_above(home: Layout, size: tuple[int, int]) -> np.ndarray:
    """The rooms and furniture. A ceiling is drawn only from below, but its lamp would show."""
    root = p3d.NodePath("home")
    root.set_bin("near", 0)
    scenery = Scenery(root, home)
    for room in home.plan.rooms:
        scenery.build(room)
    root.find_all_matches("**/ceiling").hide()
    _, _, east, north = np.max([room.box for room in home.plan.rooms], axis=0)
    camera = root.attach_new_node(p3d.Camera("camera"))
    camera.node().get_lens().set_aspect_ratio(size[0] / size[1])
    camera.node().get_lens().set_min_fov(30)
    camera.node().get_lens().set_near_far(10, 60)
    turned = north > east
    across = max(min(east, north), max(east, north) * size[1] / size[0])
    camera.set_pos_hpr((east / 2, north / 2, 2 + 1.9 * across), (90 * turned, -90, 0))
    return shared_renderer().draw(camera, size)


def homes(rng: Random, size: tuple[int, int] = (336, 252)) -> Pictures:
    """Twenty new homes from above, and as the following camera sees somebody at a random object in each room."""
    for seed in range(20):
        home = layout(recipe_of(svlta.script(["wait 1"], home="new", seed=seed)).home)
        yield f"seed {seed}", from_above(home, size)
        for room in ROOMS:
            goal = rng.choice([name for name, place in home.objects.items() if place.room == room])
            video = svlta.script([f"walk to {goal}"], home="new", seed=seed)
            yield OBJECTS[goal], svlta.frames(video, [video["duration"]], size)[0]


def portrait(looks: Looks, facing: float) -> np.ndarray:
    home = stage(layout(0))
    spot = layout(0).places["livingroom"].spot
    parts, _ = Body(looks.woman).solve(Pose(spot, facing, feet_together(spot, facing)))
    home.bring_on([looks])
    home.cast[0].root.show()
    home.cast[0].pose(parts)
    home.aim(Shot((spot.real, spot.imag - 1.3, 1.25), (spot.real, spot.imag, 0.98), 68), (168, 252))
    return shared_renderer().draw(home.camera, (168, 252))


def people(rng: Random) -> Pictures:
    """The paper's six, and twenty-one new ones."""
    for agent, looks in AGENT_LOOKS.items():
        yield agent, portrait(looks, -1.2)
    for _ in range(7):
        for looks in new_people(rng, 3):
            yield describe(looks).removeprefix("the ").replace(" in the", ","), portrait(looks, -1.2)


def routines(rng: Random) -> Pictures:
    """The middles of the last six events of each, in a new home."""
    for seed, name in enumerate(ROUTINES):
        video = svlta.script(["open fridge", "switch on tv"] * (name in _UNDOING) + [name], seed=seed)
        events = [step for step in svlta.steps(video) if not step.action.startswith("walk")][-6:]
        pictures = svlta.frames(video, [(step.start + step.end) / 2 for step in events], (300, 225))
        yield from ((f"{name}: {step.action}", picture) for step, picture in zip(events, pictures, strict=True))


def actions(rng: Random) -> Pictures:
    for action in ACTIONS.values():
        scene = rng.choice([scene for scene in SCENES if builtin_home(scene).allows(action)])
        recipe = recipe_for(action, scene, rng.choice(list(AGENTS)), rng)
        indices = np.linspace(0, recipe.frames - 1, 6).round().astype(int).tolist()
        yield from ((action.name, picture) for picture in draw(recipe, indices, (300, 225)))


def sheet(pictures: Sequence[tuple[str, np.ndarray]], columns: int) -> Image.Image:
    height, width, _ = pictures[0][1].shape
    image = Image.new("RGB", (columns * width, -(-len(pictures) // columns) * height), "white")
    for index, (label, picture) in enumerate(pictures):
        x, y = index % columns * width, index // columns * height
        image.paste(Image.fromarray(picture), (x, y))
        ImageDraw.Draw(image).text((x + 5, y + 3), label, "white", font_size=13, stroke_width=2, stroke_fill="black")
    return image


SHEETS = {
    "objects": (objects, 6, 5),
    "rooms": (rooms, 4, 7),
    "homes": (homes, 5, 5),
    "people": (people, 9, 3),
    "routines": (routines, 6, 7),
    "actions": (actions, 6, 8),
}

if __name__ == "__main__":
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    for title in sys.argv[2:] or SHEETS:
        make, columns, rows = SHEETS[title]
        pages = list(batched(make(Random(0)), columns * rows, strict=False))
        for number, page in enumerate(pages, start=1):
            sheet(page, columns).save(out / f"{title}{number if len(pages) > 1 else ''}.png")
