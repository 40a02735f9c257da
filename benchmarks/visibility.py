"""In what share of annotated moments does the object cover 300 pixels at some point, with the person in view?"""

from collections import Counter

import numpy as np
from common import arguments, print_row, sample_rows

from svlta.generation.activity.vocabulary import OBJECTS, SCENES
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.simulator.acting.playback import Playback
from svlta.generation.simulator.drawing.stage import stage
from svlta.generation.simulator.graphics.renderer import p3d, shared_renderer
from svlta.generation.video.frames import SIZE

MIN_OBJECT, MIN_PERSON = 300, 1500
SHARES = (0.99, 0.5, 0.3, 0.7, 0.01, 0.15, 0.4, 0.6, 0.85)


def pixels(playback: Playback, frame: int, name: str) -> tuple[int, int]:
    """The pixels of the object and of the person: those that a change of its colour changes by at least half."""
    home = stage(playback.layout)
    home.dress(playback, frame, SIZE)

    def count(node: p3d.NodePath) -> int:
        before, pictures = node.get_state(), []
        node.set_texture_off(9)
        node.set_light_off(9)
        for grey in (0, 1):
            node.set_color(grey, grey, grey, 1, 9)
            pictures.append(shared_renderer().draw(home.camera, SIZE)[..., 1].astype(int))
        node.set_state(before)
        return int(np.sum(pictures[1] - pictures[0] > 127))

    return count(home.objects[name]), count(home.person(playback.recipe.agent)["head"].parent)


def can_be_seen(row: dict) -> bool:
    playback = Playback(recipe_of(row))
    counts = (
        pixels(playback, int(10 * (row["start"] + share * (row["end"] - row["start"]))), row["object"])
        for share in SHARES
    )
    return any(thing >= MIN_OBJECT and person >= MIN_PERSON for thing, person in counts)


if __name__ == "__main__":
    options = arguments(__doc__, moments=5000)
    rows = [row for row in sample_rows(options.seed) if row["object"] in OBJECTS][: options.moments]
    for scene in SCENES:
        own = [row for row in rows if row["scene"] == scene]
        unseen = Counter(row["action"] for row in own if not can_be_seen(row))
        print_row(f"scene {scene}", f"{1 - unseen.total() / len(own):.1%} of {len(own)}", dict(unseen) or "")
