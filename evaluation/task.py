"""The rows to score or to ask about, with the rows that their blind baselines are fitted on."""

from dataclasses import dataclass

import pyarrow as pa

from evaluation.runs import Subject
from generation.corpus import Corpus, fingerprint
from generation.simulator import LOOK


@dataclass(frozen=True)
class Task:
    rows: pa.Table
    fit: pa.Table | None
    subject: Subject
    limit: int | None

    @classmethod
    def of_corpus(cls, corpus: Corpus, config: str, split: str, limit: int | None) -> "Task":
        rows = corpus.rows(config, split)
        subject = Subject(
            config=config, split=split, corpus=corpus.manifest.fingerprint, rows=fingerprint(rows), look=LOOK
        )
        return cls(
            rows.slice(0, limit), corpus.training_rows(config), subject, limit if limit and limit < len(rows) else None
        )
