"""By their masks, can the events be seen that the answers of `stories` depend on? Near misses count too."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import groupby, islice
from typing import Any

import numpy as np
from common import arguments, print_row
from visibility import masks_show, share

from svlta.generation.activity.vocabulary import OBJECTS
from svlta.generation.planning.settings import Settings
from svlta.generation.planning.stories import plan_stories
from svlta.generation.questions.account import Account
from svlta.generation.questions.wording import name_of
from svlta.generation.recipes.stored import recipe_of


def bearing_on(row: Mapping[str, Any], story: Account) -> Iterator[int]:
    """Every step that handles or reaches for an object that the query names, and the walks that it could mean."""
    named = {name for name in story.shown if name in OBJECTS and name_of(name, story) in row["query"]}
    named.add(row["object"])
    is_about_walking = any(word in row["query"] for word in ("walks", "goes"))
    for index, event in enumerate(story.events):
        is_meant = is_about_walking and {event.deed.object, event.deed.place} <= named
        if event.deed.object in named and (is_meant or not event.cue.journey):
            yield index


if __name__ == "__main__":
    options = arguments(__doc__, videos=60, scale=0.25)
    settings = Settings(seed=options.seed, scale=options.scale)
    test = plan_stories(settings, np.random.default_rng(options.seed), lambda: None)["test"].to_pylist()
    shown, missed = [], Counter[str]()
    for _, own in islice(groupby(test, lambda row: row["video_id"]), options.videos):
        rows = list(own)
        story = Account(recipe_of(rows[0]))
        for index in sorted({index for row in rows for index in bearing_on(row, story)}):
            shown.append(masks_show(rows[0], index))
            missed[story.events[index].cue.action.name] += not shown[-1]
    print_row("Events that answers depend on, shown by the masks", share(shown))
    print("Missed:", (+missed).most_common())
