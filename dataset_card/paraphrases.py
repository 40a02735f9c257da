"""The paper's rewriting step: each distinct query once, by any of the evaluator's models."""

from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from svlta.dataset_card.cards.corpus import card
from svlta.dataset_card.filming import list_films
from svlta.dataset_card.meanings import objection
from svlta.evaluation import routes
from svlta.evaluation.asking.choice import AnyModel
from svlta.evaluation.asking.model import Model
from svlta.evaluation.asking.questions import Asking
from svlta.evaluation.running import inference, resuming
from svlta.evaluation.running.inference import text_row
from svlta.evaluation.runs.records import RunProtocol, Subject
from svlta.evaluation.runs.writer import RunWriter
from svlta.evaluation.scoring.predictions import Prediction
from svlta.generation.common.console import err, progress
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import Location
from svlta.generation.common.findings import Findings, Grid
from svlta.generation.corpus.reader import MANIFEST, Corpus
from svlta.generation.corpus.writer import corpus_output, write_corpus
from svlta.generation.rows.span_lists import has_spans
from svlta.generation.rows.table import SCHEMA, Configs, tables_of

PROMPT = (
    "Rewrite this sentence in other words. Keep the person, the action, the objects and the room. "
    "Reply with the one new sentence only.\n\nSentence: {query}."
)
_MAX_TOKENS = 60
# A query is its own id, so the rewrites serve any corpus.
_SUBJECT = Subject(config="queries", split="all", corpus="", rows="", look=None)


class Paraphrased(Findings):
    outcomes: dict[str, int]
    """How many queries were rewritten, left unchanged, or had their rewrites rejected for each reason."""

    def grids(self) -> list[Grid]:
        return [(["", "queries"], [[outcome, f"{count:,}"] for outcome, count in self.outcomes.items()])]

    def lines(self) -> list[str]:
        return ["A rejected query stands in for its rewrite. Ask in them with `svlta eval --column paraphrase`."]


def paraphrase(
    model: AnyModel,
    *,
    base_url: str | None = None,
    key_env: str | None = None,
    work: Location = "paraphrases",
    data: Location = "svlta",
    overwrite: bool = False,
    keep_answers: bool = False,
) -> Paraphrased:
    """Add a `paraphrase` column to a corpus: each query in a model's words, where they keep its meaning.

    The rewrites are kept in `work`, so that calling this again resumes.

    Example:
        svlta.paraphrase(lambda query: query.replace("grabs", "picks up")).outcomes
    """
    options = {"model": model, "base_url": base_url, "key_env": key_env}
    choice, asking = routes.resolve(options | {"prompt": PROMPT, "max_new_tokens": _MAX_TOKENS})
    if choice.route == "blind" or not (Path(data) / MANIFEST).is_file():
        raise SVLTAError(
            "Paraphrasing needs a language model, and a corpus in a folder of your own to add the column to."
        )
    writer = RunWriter(Path(work), overwrite)
    # The lock is held throughout, or a corpus that was generated meanwhile would be replaced by the earlier one.
    with corpus_output(Path(data), overwrite) as output, writer.claimed():
        corpus = Corpus.open(data)
        configs = corpus.configs()
        rewritable = _rewritable(configs)
        actions = _action_of_each_query(rewritable)
        answers = _rewrites(list(actions), routes.load_for_text(choice, asking), asking, writer, keep_answers)
        judged = {query: _judged(answers[query], query, action) for query, action in actions.items()}
        _add_column(rewritable, {query: text for query, (text, _) in judged.items()})
        write_corpus(output, corpus.manifest.settings_by_stream, configs, card, corpus.manifest)
        list_films(output)
    return Paraphrased(outcomes=dict(Counter(outcome for _, outcome in judged.values()).most_common()))


def _rewritable(configs: Configs) -> Configs:
    """A rewrite is checked for its action, objects and room, and could lose a story's order, condition or person."""
    skipped = [name for name, splits in configs.items() if any(map(has_spans, splits.values()))]
    reason = "its questions have their own varied wording, whose meaning no check of a rewrite could keep"
    if len(skipped) == len(configs):
        raise SVLTAError(f"Only the paper's configs are paraphrased. This corpus has just {skipped[0]}: {reason}.")
    for name in skipped:
        err.print(f"Leaving {name} as it is: {reason}.")
    return {name: splits for name, splits in configs.items() if name not in skipped}


def _action_of_each_query(configs: Configs) -> dict[str, str]:
    rows = pa.concat_tables(tables_of(configs))
    return dict(sorted(set(zip(rows["query"].to_pylist(), rows["action"].to_pylist(), strict=True))))


def _judged(answer: Prediction, query: str, action: str) -> tuple[str, str]:
    """The text that stands for the query, and what became of its rewrite."""
    rewrite = (answer.answer or "").strip().strip("\"“”'")
    if reason := "cut off" if answer.cut_off else objection(rewrite, query, action):
        return query, f"rejected, {reason}"
    return rewrite, "unchanged" if rewrite == query else "rewritten"


def _add_column(configs: Configs, paraphrases: dict[str, str]) -> None:
    queries = pa.array(list(paraphrases))
    texts = pa.array(list(paraphrases.values()))
    for splits in configs.values():
        for split, table in splits.items():
            column = pc.take(texts, pc.index_in(table["query"], queries))
            splits[split] = table.select(SCHEMA.names).append_column("paraphrase", column)


def _rewrites(
    queries: list[str], model: Model, asking: Asking, writer: RunWriter, keep_answers: bool
) -> dict[str, Prediction]:
    rows = [text_row(query) for query in queries]
    protocol = RunProtocol(model=model.identity, asking=asking, data=_SUBJECT)
    doubt = writer.conflict(protocol)
    if not (doubt or keep_answers):
        doubt = resuming.other_answers(writer.saved(), rows, model, asking, lambda answer, _: answer.answer)
    if doubt:
        writer.output.refuse(doubt)
        writer.discard_answers()
    writer.begin(protocol)
    todo = inference.without(inference.units(rows, model.batch), writer.saved())
    left = inference.count(todo)
    err.print(f"Keeping {len(rows) - left:,} saved rewrites, and asking for {left:,}.")
    with progress("Rewriting", len(rows), len(rows) - left) as advance:
        failures = inference.ask(model, asking, todo, writer.save, advance)
    if failures:
        raise SVLTAError(
            f"{len(failures)} requests failed ({failures[-1]}). Run the same command again to ask just those."
        )
    return writer.saved()
