"""Rows as batches: every video is one look-up in the store, and every distinct sentence is encoded once."""

import numpy as np
import pyarrow as pa
import torch
from torch.nn.utils.rnn import pad_sequence

from svlta.evaluation.grounding.encoders import encode_sentences
from svlta.evaluation.grounding.models.blocks import Batch, Grounder
from svlta.evaluation.grounding.store import Store
from svlta.generation.activity.vocabulary import unnumbered
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.rows.table import classes, spans

_PREDICTED_AT_ONCE = 128


class Examples:
    def __init__(self, rows: pa.Table, store: Store, column: str = "query") -> None:
        self.rows = rows
        self.slots = store.slots(rows)
        self.features = store.array()
        sentences, self._sentence = classes(rows, column)
        self._words = encode_sentences(
            store.record.encoding.text_encoder, store.record.encoding.text_revision, sentences
        )
        self.text_width = self._words[0].shape[1]
        start, end, self.durations = spans(rows)
        self.fractions = np.column_stack([start, end]) / self.durations[:, None]
        self._shown: dict[int, int] = {}
        self._asked: list[int] = []

    def __len__(self) -> int:
        return len(self.rows)

    def note_actions(self) -> None:
        """With 96 actions, another video often shows the same one, and is then no negative. Sets are kept as bits."""
        names, asked = classes(self.rows, "action")
        bits = {name: 1 << index for index, name in enumerate(names)}
        self._asked = [1 << index for index in asked.tolist()]
        for slot, first in zip(*np.unique(self.slots, return_index=True), strict=True):
            recipe = recipe_of({"recipe": self.rows["recipe"][first].as_py()})
            self._shown[slot] = sum({bits.get(unnumbered(step.action), 0) for _, step in recipe.timeline()})

    def batch(self, indices: np.ndarray, device: torch.device | str) -> Batch:
        slots = self.slots[indices]
        words = [self._words[sentence] for sentence in self._sentence[indices]]
        lengths = torch.tensor([len(own) for own in words])
        pairs = zip(indices, np.roll(slots, -1), strict=True)
        foreign = [bool(self._asked) and not self._asked[index] & self._shown[other] for index, other in pairs]
        return Batch(
            clips=torch.from_numpy(self.features[slots]).to(device).float(),
            words=pad_sequence(words, batch_first=True).to(device).float(),
            mask=(torch.arange(lengths.max()) < lengths[:, None]).to(device),
            spans=torch.from_numpy(self.fractions[indices]).float().to(device),
            foreign=torch.tensor(foreign, device=device),
        )

    @torch.inference_mode()
    def predict(self, model: Grounder, indices: np.ndarray | None = None) -> np.ndarray:
        """Spans, in fractions of each video."""
        indices = np.arange(len(self)) if indices is None else indices
        parts = (indices[first : first + _PREDICTED_AT_ONCE] for first in range(0, len(indices), _PREDICTED_AT_ONCE))
        model.eval()
        found = [model.spans(self.batch(part, model.centre.device)) for part in parts]
        return torch.cat(found).double().cpu().numpy()
