"""`svlta audit`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from svlta.evaluation.commands import options
from svlta.generation.common import console
from svlta.generation.common.errors import SVLTAError


def audit(
    paths: Annotated[list[str], typer.Argument(help="Annotation files, which are pooled; or one of our corpora.")],
    durations: options.Durations = None,
    fit: options.Fit = None,
    out: Annotated[Path | None, typer.Option(help="A folder for a page with the plots.")] = None,
    sample: Annotated[int, typer.Option(min=0, help="For a corpus: videos to draw, in search of shortcuts.")] = 10,
    as_json: options.AsJson = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Measure how guessable a dataset is: its temporal bias, blind baselines, leaks and shortcuts.

    Example: `svlta audit charades_sta_train.txt charades_sta_test.txt --durations charades.json --out audit`
    """
    from svlta.evaluation.annotations.reading import read_annotations
    from svlta.evaluation.audit.corpus import audit_corpus
    from svlta.evaluation.audit.files import audit_files
    from svlta.evaluation.audit.report import print_audit, write_audit
    from svlta.evaluation.reports.pages import Page
    from svlta.generation.corpus.reader import Corpus

    page = Page.claim(out, "audit", "Audit of", overwrite) if out else None
    first = Path(paths[0])
    if len(paths) == 1 and (first.is_dir() or not (first.exists() or (first.suffix and "@" not in first.name))):
        if durations or fit:
            raise SVLTAError("--durations and --fit are for annotation files. A corpus has its own.")
        findings, rows = audit_corpus(Corpus.open(paths[0]), sample)
    else:
        files = [read_annotations(Path(path), durations) for path in paths]
        findings, rows = audit_files(files, read_annotations(fit, durations).rows if fit else None)
    print(json.dumps(findings)) if as_json else print_audit(findings)
    if page:
        title = ", ".join(Path(path).name for path in paths)
        console.err.print(f"Open {write_audit(findings, rows, title, page)} in a browser.")
