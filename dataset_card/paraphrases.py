"""The paper's rewriting step: each distinct query once, by any of the evaluator's models."""

import re
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from dataset_card.card import card
from dataset_card.filmed import list_films
from evaluation import loop
from evaluation.predictions import Prediction
from evaluation.questions import Asking
from evaluation.runs import RunFolder, RunProtocol, Subject
from evaluation.vidllm import routes
from generation.console import progress
from generation.corpus import Corpus
from generation.errors import SVLTAError
from generation.files import data_file, sole_writer
from generation.rows import SCHEMA, tables_of
from generation.vocabulary import ACTIONS, OBJECTS, ROOMS
from generation.writer import write_corpus

PROMPT = (
    "Rewrite this sentence in other words. Keep the person, the action, the objects and the room. "
    "Reply with the one new sentence only.\n\nSentence: {query}."
)
_MEANINGS = data_file(__file__, "meanings")
_NAMES = OBJECTS | ROOMS | {"man": "man", "woman": "woman"}
# The longest spelling first, so that "computer mouse" is not also a computer.
_SPELLINGS = sorted(
    (
        (spelling, name)
        for name, label in _NAMES.items()
        for spelling in [label.lower(), *_MEANINGS["names"].get(name, "").split("|")]
        if spelling
    ),
    key=lambda pair: -len(pair[0]),
)
_MOST_CHARACTERS = 240


def _meaning(text: str) -> tuple[set[str], set[str]]:
    """The kinds of action that a text speaks of, and its objects, rooms and people."""
    text, names = " ".join(text.lower().split()), set()
    rest = text
    for spelling, name in _SPELLINGS:
        rest, count = re.subn(rf"\b{spelling}\b", "_", rest)
        names |= {name} if count else set()
    text = text.replace("sitting room", "lounge")
    return {kind for kind, pattern in _MEANINGS["kinds"].items() if re.search(rf"\b(?:{pattern})", text)}, names


def objection(rewrite: str, query: str, action: str) -> str | None:
    """Why the rewrite cannot stand for the query, or None if it can."""
    if not rewrite or len(rewrite) > _MOST_CHARACTERS or re.search(r"[.!?]\s|[\n<>{}:]", rewrite):
        return "not one plain sentence"
    kinds, names = _meaning(rewrite)
    if kinds != {ACTIONS[action].kind} or re.search(r"\b(?:not|never|no|away|out of)\b|n't", rewrite.lower()):
        return "another verb or direction"
    if re.search(r"\bfrom\b", rewrite) and ACTIONS[action].kind in ("walk", "run"):
        return "another verb or direction"
    return None if names == _meaning(query)[1] else "another object, room or person"


def paraphrase(corpus: Corpus, choice: routes.Choice, asking: Asking, work: Path) -> Counter[str]:
    """Add a `paraphrase` column to the corpus, and count the queries by what became of their rewrites."""
    configs = corpus.configs()
    rows = pa.concat_tables(tables_of(configs))
    actions = dict(
        sorted(
            zip(
                *rows.group_by(["query", "action"]).aggregate([]).select(["query", "action"]).to_pydict().values(),
                strict=True,
            )
        )
    )
    answers = _rewrites(list(actions), choice, asking, RunFolder(work))
    kept, outcomes = [], Counter[str]()
    for query, action in actions.items():
        rewrite = (answers[query].answer or "").strip().strip("\"“”'")
        reason = "cut off" if answers[query].cut_off else objection(rewrite, query, action)
        outcomes[f"rejected, {reason}" if reason else "unchanged" if rewrite == query else "rewritten"] += 1
        kept.append(query if reason else rewrite)
    for splits in configs.values():
        for split, table in splits.items():
            column = pc.take(pa.array(kept), pc.index_in(table["query"], pa.array(list(actions))))
            splits[split] = table.select(SCHEMA.names).append_column("paraphrase", column)
    write_corpus(corpus.folder, corpus.manifest.settings, lambda: configs, card, corpus.manifest)
    list_films(corpus.folder)
    return outcomes


def _rewrites(queries: list[str], choice: routes.Choice, asking: Asking, run: RunFolder) -> dict[str, Prediction]:
    run.refuse_if_foreign()
    with sole_writer(run.path):
        model = routes.load(choice, asking, None)
        # A query is its own id, so these answers serve any corpus.
        run.begin(
            RunProtocol(
                model=model.identity,
                asking=asking,
                data=Subject(config="queries", split="all", corpus="", rows="", look=None),
            )
        )
        done = run.saved()
        todo = [
            {"id": query, "video_id": query, "duration": 1.0, "query": query} for query in queries if query not in done
        ]
        with progress("Rewriting", len(queries), len(queries) - len(todo)) as advance:
            failures = loop.ask(model, asking, loop.units(todo, model.batch), run.save, advance)
    if failures:
        raise SVLTAError(
            f"{len(failures)} requests failed ({failures[-1]}). Run the same command again to ask just those."
        )
    return run.saved()
