"""The audit of one of our corpora: its balance, each config, and the shortcuts."""

from collections import Counter

import pyarrow as pa

from svlta.evaluation.audit.bias import bias_of, shared, size_of
from svlta.evaluation.audit.report import Audit
from svlta.evaluation.audit.shortcuts import shortcuts
from svlta.evaluation.scoring.blind import blind_scores
from svlta.generation.activity.chains import SPLITS
from svlta.generation.activity.vocabulary import ACTIONS
from svlta.generation.balance.tjsd import tjsd
from svlta.generation.corpus.reader import Corpus


def audit_corpus(corpus: Corpus, sample: int) -> tuple[Audit, pa.Table]:
    """The findings, and the `default` rows that they are about."""
    tables = {
        (config, split): corpus.planned(config, split)
        for config, splits in corpus.manifest.rows.items()
        for split in splits
    }
    rows = pa.concat_tables(tables["default", split] for split in SPLITS)
    configs = {}
    for (config, split), table in tables.items():
        figures = size_of(table) | {"tjsd": tjsd(table)["process"]}
        if split == "test":
            figures["blind"] = blind_scores(table, corpus.training_rows(config))
        configs[f"{config} {split}"] = figures
    by_split = [pa.concat_tables(table for (_, own), table in tables.items() if own == split) for split in SPLITS]
    videos = rows.group_by(["video_id", "scene", "agent"]).aggregate([])
    actions = Counter(rows["action"].to_pylist())
    findings = bias_of(rows) | {
        "blind": configs["default test"]["blind"],
        "shared": {"videos": shared(by_split, "video_id"), "chains": shared(by_split, "chain_id")},
        "counts": {
            "rows an action": _range([actions[name] for name in ACTIONS]),
            "videos a home": _range(list(Counter(videos["scene"].to_pylist()).values())),
            "videos an agent": _range(list(Counter(videos["agent"].to_pylist()).values())),
        },
        "configs": configs,
        "shortcuts": shortcuts(tables["default", "test"], sample if corpus.manifest.drawn else 0),
    }
    return Audit(findings), rows


def _range(counts: list[int]) -> dict[str, int]:
    return {"least": min(counts), "most": max(counts)}
