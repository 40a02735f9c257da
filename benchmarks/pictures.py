"""The README's animation: python benchmarks/pictures.py docs/pictures"""

import sys
from itertools import pairwise
from pathlib import Path

from PIL import Image

from svlta.generation.activity.rules import State, replay
from svlta.generation.activity.vocabulary import ACTIONS
from svlta.generation.homes.builtin import builtin_home
from svlta.generation.recipes.recipe import Recipe, Step
from svlta.generation.video.frames import draw

SCRIPTS = [
    (6, "Female2", "bench", ["walk to chips", "grab chips", "walk to fridge", "open fridge", "put chips in fridge"]),
    (0, "Male10", "toaster", ["walk to wineglass", "grab wineglass", "walk to sofa", "sit on sofa", "drink wineglass"]),
]

if __name__ == "__main__":
    clips = []
    for scene, agent, place, names in SCRIPTS:
        home, actions = builtin_home(scene), [ACTIONS[name] for name in names]
        steps = tuple(
            Step(action.name, home.rooms[after.place], home.natural_frames(action, before.place, after.place))
            for action, (before, after) in zip(actions, pairwise(replay(home, State(place), actions)), strict=True)
        )
        recipe = Recipe("builtin", scene, agent, 0, State(place), steps)
        clips.append(draw(recipe, [index * recipe.frames // 100 for index in range(100)], (320, 240)))
    frames = []
    for pictures in zip(*clips, strict=True):
        frames.append(Image.new("RGB", (646, 240), "white"))
        for index, picture in enumerate(pictures):
            frames[-1].paste(Image.fromarray(picture), (326 * index, 0))
    frames[0].save(
        Path(sys.argv[1]) / "sample.webp", save_all=True, append_images=frames[1:], duration=170, quality=50, method=5
    )
