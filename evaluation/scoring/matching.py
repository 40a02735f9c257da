"""Giving each row its prediction: never the row's own label, and never the answer to another question."""

from collections import Counter
from itertools import chain

import pyarrow as pa

from svlta.evaluation.scoring.predictions import HOW_TO_PREDICT, Prediction
from svlta.generation.common.errors import SVLTAError
from svlta.generation.common.files import digest
from svlta.generation.rows.span_lists import Spans, true_spans

# Only a copy of a row has these.
_LABEL_FIELDS = {"recipe", "action", "verb", "object", "room", "chain_id", "windows", "relevant_windows"}
_LABEL_FIELDS |= {"kind", "home_id", "family_id"}
_SCORE_FIELDS = {"score", "confidence"}
_ROUNDING = 0.051  # seconds, for labels that were written with one decimal


def unique_ids(rows: pa.Table) -> list[str]:
    ids = [str(name) for name in rows["id"].to_pylist()]
    if len(set(ids)) < len(ids):
        raise SVLTAError(f"The id {Counter(ids).most_common(1)[0][0]!r} is in the rows more than once.")
    return ids


def question_hashes(rows: pa.Table) -> list[str]:
    """What each row asks. In most annotation files an id is only a position, which changes with the rows' order."""
    pairs = zip(rows["video_id"].to_pylist(), rows["query"].to_pylist(), strict=True)
    return [digest(str(video), str(query)) for video, query in pairs]


def matched(predictions: dict[str, Prediction], rows: pa.Table) -> list[Prediction | None]:
    ids = unique_ids(rows)
    known = set(ids)
    if not predictions:
        raise SVLTAError("There are no predictions to score.")
    if unknown := [name for name in predictions if name not in known]:
        raise SVLTAError(
            f"{len(unknown):,} predictions have an unknown id, such as {unknown[0]!r}. Are they for another config, "
            "split or corpus?"
        )
    ordered = [predictions.get(name) for name in ids]
    _check_questions(ordered, rows)
    return _without_labels(ordered, rows)


def _check_questions(predictions: list[Prediction | None], rows: pa.Table) -> None:
    if "query" not in rows.column_names or not any(own and own.asked for own in predictions):
        return
    for prediction, asked in zip(predictions, question_hashes(rows), strict=True):
        if prediction and prediction.asked not in (None, asked):
            raise SVLTAError(
                f"The answer for {prediction.id!r} was given to another question than that row's. Score it on the "
                "annotations that it was asked from, with their rows in the same order."
            )


def _without_labels(predictions: list[Prediction | None], rows: pa.Table) -> list[Prediction | None]:
    """Adding a column to the rows leaves their `start`, `end` and `spans` in each record."""
    is_label = {
        index: _equals_label(own, true)
        for index, (own, true) in enumerate(zip(predictions, true_spans(rows), strict=True))
        if own and own.times is not None
    }
    all_labels = all(is_label.values())
    kept = list(predictions)
    for index, own in enumerate(predictions):
        if not (own and is_label.get(index)):
            continue
        has_empty_answer = "answer" in own.model_fields_set
        holds_more = has_empty_answer or own.other_fields - _SCORE_FIELDS
        if not (own.other_fields & _LABEL_FIELDS or (all_labels and holds_more)):
            continue
        if not has_empty_answer:
            fields = "`start` and `end`" if own.spans is None else "`spans`"
            raise SVLTAError(f"The {fields} of {own.id!r} are its row's own labels. {HOW_TO_PREDICT}.")
        kept[index] = Prediction(id=own.id, answer="")
    return kept


def _equals_label(prediction: Prediction, true: Spans) -> bool:
    given = prediction.times or []
    label = true[:1] if prediction.spans is None else true
    if len(given) != len(label):
        return False
    return all(abs(time - own) < _ROUNDING for time, own in zip(chain(*given), chain(*label), strict=True))
