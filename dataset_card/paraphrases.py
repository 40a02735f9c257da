"""The paper's rewriting step: each distinct query once, by any of the evaluator's models."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from dataset_card.card import card
from dataset_card.filmed import list_films
from evaluation import loop, resuming
from evaluation.predictions import Prediction
from evaluation.questions import Asking, Model
from evaluation.run_writer import RunWriter
from evaluation.runs import RunProtocol, Subject
from evaluation.vidllm import routes
from generation.console import err, progress
from generation.corpus import Corpus
from generation.errors import SVLTAError
from generation.files import data_file
from generation.outputs import Output
from generation.rows import SCHEMA, tables_of
from generation.vocabulary import ACTIONS, OBJECTS, ROOMS
from generation.writer import corpus_output, write_corpus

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


def paraphrase(
    folder: Path, choice: routes.Choice, asking: Asking, work: Path, overwrite: bool, keep_answers: bool
) -> Counter[str]:
    """Add a `paraphrase` column to the corpus, and count the queries by what became of their rewrites."""
    Corpus.open(folder)
    run = RunWriter(work, overwrite)
    # The lock is held throughout, or a corpus that was generated meanwhile would be replaced by the earlier one.
    with corpus_output(folder, overwrite) as output, run.claimed():
        model = routes.load(choice, asking, None)
        return _add_column(output, partial(_rewrites, model, asking, run, keep_answers))


def _add_column(output: Output, rewrites_of: Callable[[list[str]], dict[str, Prediction]]) -> Counter[str]:
    corpus = Corpus.open(output.folder)
    configs = corpus.configs()
    rows = pa.concat_tables(tables_of(configs))
    actions = dict(sorted(set(zip(rows["query"].to_pylist(), rows["action"].to_pylist(), strict=True))))
    answers = rewrites_of(list(actions))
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
    write_corpus(output, corpus.manifest.settings, configs, card, corpus.manifest)
    list_films(output)
    return outcomes


def _rewrites(
    model: Model, asking: Asking, run: RunWriter, keep_answers: bool, queries: list[str]
) -> dict[str, Prediction]:
    # A query is its own id, so these answers serve any corpus.
    rows = [{"id": query, "video_id": query, "duration": 1.0, "query": query} for query in queries]
    subject = Subject(config="queries", split="all", corpus="", rows="", look=None)
    protocol = RunProtocol(model=model.identity, asking=asking, data=subject)
    doubt = run.conflict(protocol)
    if not (doubt or keep_answers):
        doubt = resuming.other_answers(run.saved(), rows, model, asking, lambda answer, _: answer.answer)
    if doubt:
        run.output.refuse(doubt)
        run.discard_answers()
    run.begin(protocol)
    kept = run.saved()
    todo = loop.without(loop.units(rows, model.batch), kept)
    left = loop.count(todo)
    err.print(f"Keeping {len(rows) - left:,} saved rewrites, and asking for {left:,}.")
    with progress("Rewriting", len(rows), len(rows) - left) as advance:
        failures = loop.ask(model, asking, todo, run.save, advance)
    if failures:
        raise SVLTAError(
            f"{len(failures)} requests failed ({failures[-1]}). Run the same command again to ask just those."
        )
    return run.saved()
