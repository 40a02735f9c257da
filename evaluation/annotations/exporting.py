"""`svlta.export`."""

from pathlib import Path

from svlta.evaluation.annotations.writing import FORMATS
from svlta.generation.common.console import err
from svlta.generation.common.errors import SVLTAError, check_choice
from svlta.generation.common.files import Location
from svlta.generation.common.outputs import Output
from svlta.generation.corpus.reader import Corpus
from svlta.generation.rows.span_lists import has_spans


def export(
    config: str,
    format: str,
    *,
    out: Location,
    split: str = "test",
    column: str | None = None,
    graphs: Location | None = None,
    address: str | None = None,
    data: Location = "svlta",
    overwrite: bool = False,
) -> list[Path]:
    """Write a split in another dataset's format, and give the files that were written.

    `format` is "charades", "activitynet", "qvhighlights", "svlta" for the authors' JSON, or "virtualhome". Only
    "qvhighlights" can hold answers of several spans or none.

    Example:
        durations, text = svlta.export("default", "charades", split="train", out="train.txt")
    """
    check_choice("format", format, [*FORMATS, "virtualhome"])
    column = column or ("sentence" if format == "svlta" else "query")
    check_choice("text column", column, ("query", "sentence"))
    out = Path(out)
    output = Output.of_file(out, "export", overwrite)
    corpus = Corpus.open(data)
    if format == "virtualhome":
        files = {out: _programs(corpus, config, split, graphs, address)}
    else:
        rows = corpus.rows(config, split)
        if has_spans(rows):
            _check_holds_lists(format, config)
        files = FORMATS[format](rows.drop_columns("recipe").to_pylist(), column, out)
    texts = {path.name: text for path, text in files.items()}
    output.adopt(texts, lambda path: path.read_bytes() == texts[path.name].encode())
    output.write(texts)
    return list(files)


def _check_holds_lists(format: str, config: str) -> None:
    if format != "qvhighlights":
        raise SVLTAError(
            f"The {format} format has one span for each query, and an answer in {config} may have several or none. "
            "Use --format qvhighlights."
        )
    err.print(
        "Here all of a query's windows are required, and one that never happens has none. QVHighlights' own code "
        f"expects at least one, and accepts any: score answers with `svlta score --config {config}`."
    )


def _programs(corpus: Corpus, config: str, split: str, graphs: Location | None, address: str | None) -> str:
    from svlta.generation.virtualhome.programs import listing
    from svlta.generation.virtualhome.sources import read_scenes

    if corpus.manifest.drawn:
        raise SVLTAError("Programs need a corpus from `svlta generate --simulator virtualhome`.")
    scenes = read_scenes(Path(graphs) if graphs else None, address)
    return listing(corpus.planned(config, split), scenes)
