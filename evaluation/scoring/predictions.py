"""A prediction: an `id` and `start` and `end`, a list of `spans`, or a raw `answer`."""

import json
import math
import re
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, field_validator, model_validator

from svlta.evaluation.parsing.answers import Reading, read_answer, within
from svlta.generation.common.files import as_text, well_formed
from svlta.generation.common.privacy import without_folders

FILTERED = "filtered by the server"
HOW_TO_PREDICT = "Put the model's text in `answer`, or give only `id` and the model's own `start` and `end` or `spans`"

_A_MODELS_OUTPUT = re.compile(
    r"(?:pred(?:icted|ictions?)?|model|generated)?_?(?:start|end|span|answer|output|response|completion|reply)s?$"
    r"|pred(?:s|icted|ictions?)?$|(?:start|end)_pred|generat(?:ion|ed_text)"
)


class Look(BaseModel):
    """A searching model's request for frames."""

    times: list[float]
    refused: str | None = None
    """What it was told, if it got no frames."""


class Prediction(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, frozen=True)

    id: str
    start: float | None = None
    end: float | None = None
    spans: list[tuple[float, float]] | None = None
    """Every time that fits. An empty list says that the event never happens."""
    ranked: list[tuple[float, float, float]] | None = None
    """Alternatives as [start, end, confidence], the best first."""
    answer: str | None = None
    unit: Literal["seconds", "percent", "frames"] = "seconds"
    n_frames: PositiveInt | None = None
    cut_off: bool = False
    """The model was stopped at its limit of tokens."""
    why_empty: str | None = None
    served_by: str | None = None
    """The exact model that an endpoint said had answered."""
    adjusted: list[str] | None = None
    """How the request that got this answer differed from the protocol's."""
    asked: str | None = None
    """A hash of the video's name and the query, where the id does not stand for them."""
    seen: str | None = None
    """A hash of the video's file, or of its features."""
    looks: list[Look] | None = None
    """Every request of a search."""
    other_fields: frozenset[str] = Field(default=frozenset(), exclude=True)
    """What else the record held. They tell a row that was copied from a prediction."""

    @model_validator(mode="before")
    @classmethod
    def _from_any_record(cls, record: Any) -> Any:
        if not isinstance(record, dict):
            return record
        own = {name: record[name] for name in _FIELDS if name in record}
        own |= {name: well_formed(value) for name, value in own.items() if isinstance(value, str)}
        if isinstance(own.get("id"), float):
            own["id"] = as_text(own["id"])
        if own.get("answer") is not None:
            # Beside an answer, times may well be the row's labels.
            return {name: value for name, value in own.items() if name not in ("start", "end", "spans", "ranked")}
        return own | {"other_fields": record.keys() - own.keys()}

    @field_validator("start", "end", mode="before")
    @classmethod
    def _is_no_flag(cls, time: Any) -> Any:
        if isinstance(time, bool):
            raise ValueError(f"expected seconds, not {time}")
        return time

    @field_validator("spans", mode="before")
    @classmethod
    def _are_pairs(cls, spans: Any) -> Any:
        spans = spans.tolist() if hasattr(spans, "tolist") else spans
        if spans is None:
            return None
        if not (isinstance(spans, list | tuple) and all(map(_is_pair, spans))):
            raise ValueError("expected a list of [start, end] in seconds, or [] for never")
        return [tuple(map(cls._is_no_flag, span)) for span in spans]

    @field_validator("served_by")
    @classmethod
    def _is_no_path(cls, name: str | None) -> str | None:
        return without_folders(name)

    @model_validator(mode="after")
    def _says_something(self) -> "Prediction":
        if "answer" not in self.model_fields_set:
            if rivals := sorted(filter(_A_MODELS_OUTPUT.match, self.other_fields)):
                raise ValueError(f"it has `{rivals[0]}`, which is not read. {HOW_TO_PREDICT}")
            if not ({"start", "end"} <= self.model_fields_set or {"spans", "ranked"} & self.model_fields_set):
                raise ValueError("give both `start` and `end`, or `spans`, or an `answer`")
        if self._has_two_readings():
            raise ValueError(f"its `start` and `end` are not the first of its `spans`. {HOW_TO_PREDICT}")
        if self.unit == "frames" and not self.n_frames:
            raise ValueError("the unit `frames` needs `n_frames`")
        if self.unit != "seconds" and self.times is not None:
            raise ValueError("`start`, `end` and `spans` are in seconds; `unit` is for an `answer`")
        return self

    def _has_two_readings(self) -> bool:
        """One of them would be the row's label, and nothing says which."""
        if self.spans is None or not {"start", "end"} & self.model_fields_set:
            return False
        return (self.start, self.end) != (self.spans[0] if self.spans else (None, None))

    @property
    def times(self) -> list[tuple[float, float]] | None:
        """The spans that it gives as numbers, if it is no text."""
        if self.spans is not None:
            return self.spans
        if self.ranked:
            return [self.ranked[0][:2]]
        return None if self.start is None or self.end is None else [(self.start, self.end)]

    @property
    def has_alternatives(self) -> bool:
        return bool(self.ranked) or len(self.spans or ()) > 1

    @property
    def seen_times(self) -> list[float]:
        """Those of the frames that a search was given."""
        return [time for look in self.looks or () if not look.refused for time in look.times]

    def as_given(self) -> str:
        """Its text, or its numbers before any were clipped or found to be outside the video."""
        if self.times is None:
            return self.answer or ""
        return ", ".join(f"({round(start, 3):.10g}, {round(end, 3):.10g})" for start, end in self.times) or "[]"

    def read(self, duration: float, query: str | None, as_list: bool = True) -> Reading:
        if self.why_empty == FILTERED:
            return Reading.empty("refused")
        if (times := self.times) is None:
            return read_answer(self.answer or "", duration, self.unit, self.n_frames, query, self.cut_off, as_list)
        if not times:
            return Reading.empty("absent")
        if not all(math.isfinite(start + end) for start, end in times):
            return Reading.empty("unreadable")
        # Where one span is wanted, a list has its best first.
        first = within(times[:1], duration)
        if len(times) == 1:
            return first
        return replace(within(times, duration), span=first.span, span_status=first.status)

    def windows(self, duration: float, reading: Reading) -> list[tuple[float, float, float]]:
        """All that it gives, within the video and the best first. Without confidences, they fall with the rank."""
        if self.ranked:
            finite = (window for window in self.ranked if math.isfinite(sum(window)))
            clipped = ((min(max(start, 0), duration), min(max(end, 0), duration), own) for start, end, own in finite)
            return [(min(start, end), max(start, end), own) for start, end, own in clipped]
        # A reading puts the spans in the order of time.
        listed = [span for own in self.spans or () for span in within([own], duration).spans] or reading.spans
        spans = dict.fromkeys([*filter(None, [reading.span]), *(listed if reading.spans else ())])
        return [(start, end, 1 / rank) for rank, (start, end) in enumerate(spans, start=1)]

    def line(self) -> str:
        return json.dumps(self.model_dump(exclude_unset=True)) + "\n"


_FIELDS = [name for name in Prediction.model_fields if name != "other_fields"]


def _is_pair(span: Any) -> bool:
    return (isinstance(span, list | tuple) or getattr(span, "ndim", 0) == 1) and len(span) == 2
