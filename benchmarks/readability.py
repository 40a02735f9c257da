"""Can SigLIP2 name the objects and rooms, and pair two moments with their queries? Zero-shot."""

from collections import Counter, defaultdict
from random import Random

import numpy as np
import torch
from common import arguments, one_a_video, print_row, sample_rows
from sheets import alone
from transformers import AutoModel, AutoProcessor

import svlta
from svlta.generation.activity.vocabulary import OBJECTS, ROOMS, SCENES, objects_in
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.simulator.acting.playback import Playback

JUDGE = "google/siglip2-base-patch16-224"


class Judge:
    def __init__(self) -> None:
        self.model, self.processor = AutoModel.from_pretrained(JUDGE).eval(), AutoProcessor.from_pretrained(JUDGE)

    @torch.inference_mode()
    def pictures(self, pictures: np.ndarray) -> torch.Tensor:
        inputs = self.processor(images=list(pictures), return_tensors="pt")
        return torch.nn.functional.normalize(self.model.get_image_features(**inputs).pooler_output)

    @torch.inference_mode()
    def texts(self, texts: list[str]) -> torch.Tensor:
        # Lower case and 64 tokens, as the model was trained.
        lower = [text.lower() for text in texts]
        inputs = self.processor(text=lower, padding="max_length", max_length=64, return_tensors="pt")
        return torch.nn.functional.normalize(self.model.get_text_features(**inputs).pooler_output)


def objects(judge: Judge, rng: Random) -> None:
    scenes = [rng.choice([scene for scene in SCENES if name in objects_in(scene)]) for name in OBJECTS]
    pictures = judge.pictures(np.stack([alone(name, scene) for name, scene in zip(OBJECTS, scenes, strict=True)]))
    named = (pictures @ judge.texts([f"a photo of a {label}." for label in OBJECTS.values()]).T).argmax(dim=1)
    wrong = [
        f"{name} as {list(OBJECTS)[guess]}"
        for name, guess in zip(OBJECTS, named, strict=True)
        if list(OBJECTS)[guess] != name
    ]
    print_row("objects shown alone", f"{len(OBJECTS) - len(wrong)} of {len(OBJECTS)}", ", ".join(wrong))


def rooms(judge: Judge, rows: list[dict], rng: Random) -> None:
    """One random frame of each video. Its room is the one that the person is in."""
    labels, seen, wrong = judge.texts([f"a photo of a {label}." for label in ROOMS.values()]), Counter(), Counter()
    for row in rows:
        playback = Playback(recipe_of(row))
        frame = rng.randrange(playback.recipe.frames)
        room = playback.room(frame)
        seen[room] += 1
        wrong[room] += list(ROOMS)[(judge.pictures(svlta.frames(row, [frame / 10])) @ labels.T).argmax()] != room
    by_room = ", ".join(f"{room} {1 - wrong[room] / seen[room]:.0%}" for room in ROOMS)
    print_row(f"room of {len(rows)} frames", f"{1 - wrong.total() / len(rows):.1%}", by_room)


def pairs(judge: Judge, rows: list[dict], count: int) -> None:
    """Four even frames of each moment, averaged. Right if the true pairing has the higher total similarity."""
    videos = defaultdict(dict)
    for row in rows:
        if row["object"]:
            videos[row["video_id"]].setdefault(row["object"], row)
    right = defaultdict(list)
    for pair in [list(moments.values())[:2] for moments in videos.values() if len(moments) > 1][:count]:
        times = [row["start"] + (row["end"] - row["start"]) * (index + 0.5) / 4 for row in pair for index in range(4)]
        moments = judge.pictures(svlta.frames(pair[0], times)).reshape(2, 4, -1).mean(dim=1)
        similarity = moments @ judge.texts([row["query"] for row in pair]).T
        kind = "one room" if pair[0]["room"] == pair[1]["room"] else "two rooms"
        right[kind].append(bool(similarity.trace() > similarity.fliplr().trace()))
    detail = ", ".join(f"{kind} {np.mean(outcomes):.0%} of {len(outcomes)}" for kind, outcomes in right.items())
    print_row(f"{count} pairs of moments", f"{np.mean(np.concatenate(list(right.values()))):.1%}", detail)


if __name__ == "__main__":
    options = arguments(__doc__, frames=1000, pairs=400)
    judge, rows = Judge(), sample_rows(options.seed)
    objects(judge, Random(options.seed))
    rooms(judge, one_a_video(rows)[: options.frames], Random(options.seed))
    pairs(judge, rows, options.pairs)
