"""Can SigLIP2 name the objects and rooms, and pair two moments with their queries? Zero-shot.

`--videos paper` asks about a fresh corpus, and `--videos stories` about followed people in generated homes.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import count, islice
from random import Random

import numpy as np
import torch
from common import arguments, one_a_video, print_row, sample_rows
from sheets import alone
from transformers import AutoModel, AutoProcessor

import svlta
from svlta.generation.activity.sentences import query
from svlta.generation.activity.vocabulary import OBJECTS, ROOMS, SCENES, action_named, objects_in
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


def rooms(judge: Judge, videos: Iterable[dict], rng: Random) -> None:
    """One random frame of each video. Its room is the one that the followed person is in."""
    labels, seen, wrong = judge.texts([f"a photo of a {label}." for label in ROOMS.values()]), Counter(), Counter()
    for video in videos:
        playback = Playback(recipe_of(video))
        frame = rng.randrange(playback.recipe.frames)
        room = playback.room(frame)
        seen[room] += 1
        wrong[room] += list(ROOMS)[(judge.pictures(svlta.frames(video, [frame / 10])) @ labels.T).argmax()] != room
    by_room = ", ".join(f"{room} {1 - wrong[room] / seen[room]:.0%} of {seen[room]}" for room in sorted(seen))
    print_row(f"room of {seen.total()} frames", f"{1 - wrong.total() / seen.total():.1%}", by_room)


def pairs(judge: Judge, moments: Iterable[list[dict]]) -> None:
    """Four even frames of each moment, averaged. Right if the true pairing has the higher total similarity."""
    right = defaultdict(list)
    for pair in moments:
        times = [row["start"] + (row["end"] - row["start"]) * (index + 0.5) / 4 for row in pair for index in range(4)]
        pictures = judge.pictures(svlta.frames(pair[0], times)).reshape(2, 4, -1).mean(dim=1)
        similarity = pictures @ judge.texts([row["query"] for row in pair]).T
        kind = "one room" if pair[0]["room"] == pair[1]["room"] else "two rooms"
        right[kind].append(bool(similarity.trace() > similarity.fliplr().trace()))
    detail = ", ".join(f"{kind} {np.mean(outcomes):.0%} of {len(outcomes)}" for kind, outcomes in right.items())
    everything = np.concatenate(list(right.values()))
    print_row(f"{len(everything)} pairs of moments", f"{everything.mean():.1%}", detail)


def pairs_in(rows: list[dict]) -> list[list[dict]]:
    """Of each video, the first two rows that are about different objects."""
    videos = defaultdict(dict)
    for row in rows:
        if row["object"]:
            videos[row["video_id"]].setdefault(row["object"], row)
    return [list(moments.values())[:2] for moments in videos.values() if len(moments) > 1]


def stories(seed: int) -> Iterator[dict]:
    """Each in a new home, with one, two and three people in turn."""
    for number in count():
        yield svlta.story(seconds=80, people=1 + number % 3, camera="follow", seed=seed * 10_000 + number)


def story_rows(video: dict, rng: Random) -> list[dict]:
    """The followed person's steps that the paper has words for, shuffled, and worded as there."""
    followed = recipe_of(video).people[0]
    agent = "Female2" if followed.looks.woman else "Male1"  # for "woman" or "man"
    steps = [step for step in svlta.steps(video) if step.person == followed.name]
    actions = [(step, action_named(step.action)) for step in rng.sample(steps, len(steps))]
    return [
        video | asdict(step) | {"object": action.object, "query": query(action, agent, step.room)}
        for step, action in actions
        if action.object in OBJECTS and action.target in ("", *OBJECTS) and action.kind != "reach"
    ]


if __name__ == "__main__":
    options = arguments(__doc__, videos="paper", frames=1000, pairs=400)
    judge, rng = Judge(), Random(options.seed)
    if options.videos == "stories":
        videos = stories(options.seed)
        moments = (pair for video in stories(options.seed) for pair in pairs_in(story_rows(video, rng)))
    else:
        objects(judge, Random(options.seed))
        rows = sample_rows(options.seed)
        videos, moments = one_a_video(rows), pairs_in(rows)
    rooms(judge, islice(videos, options.frames), rng)
    pairs(judge, islice(moments, options.pairs))
