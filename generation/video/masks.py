"""`svlta.masks`."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from svlta.generation.common.errors import SVLTAError
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.video.frames import MAX_BYTES, SIZE, checked_size, frame_indices, staged


def masks(
    row: Mapping[str, Any], times: Iterable[float], size: tuple[int, int] | None = None, *, hands: bool = False
) -> dict[str, np.ndarray]:
    """The visible pixels of each person and object in `svlta.frames(row, times, size)`: bool [times, height, width].

    The keys are the names in `svlta.steps`. With `hands`, there are also such keys as "Male1's left hand", and those
    pixels are in the person's mask too. No other masks overlap.

    Example:
        masks = svlta.masks(row, [row["start"], row["end"]], size=(224, 168))
        print({name: int(mask.sum()) for name, mask in masks.items() if mask.any()})
    """
    from svlta.generation.simulator.drawing.masking import Labels, labelled

    recipe = recipe_of(row)
    if row.get("video"):
        raise SVLTAError("Masks come from the built-in simulator, and this row is shown from its `video` file.")
    width, height = size = checked_size(size or SIZE)
    indices = frame_indices(recipe, times, size)
    labels = Labels.of(recipe, hands)
    if len(labels.masks) * len(indices) * width * height > MAX_BYTES:
        raise SVLTAError(
            f"One call returns at most {MAX_BYTES // 2**30} GB of masks. Ask in parts, or for a smaller size."
        )
    found = {name: np.zeros((len(indices), height, width), dtype=bool) for name in labels.masks}
    pictures = staged(recipe, indices, lambda stage, playback, index: labelled(stage, playback, index, size, labels))
    for slot, picture in enumerate(pictures):
        for label in np.unique(picture[picture > 0]):
            for name in labels.owners(label):
                found[name][slot] |= picture == label
    return found
