"""`svlta debias` and `export`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from svlta.evaluation.commands import options
from svlta.generation.common import console
from svlta.generation.common.errors import SVLTAError


def debias(
    path: Annotated[Path, typer.Argument(help="An annotation file.")],
    rate: Annotated[float, typer.Option(help="The largest share of the rows to drop, such as 0.2.")],
    out: Annotated[Path, typer.Option(help="The file for the kept rows, in the input's format.")],
    durations: options.Durations = None,
    seed: Annotated[int, typer.Option(min=0, help="Chooses between equally good rows.")] = 0,
    as_json: options.AsJson = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Drop rows by ICGF, so that moments are spread more evenly.

    Example: `svlta debias charades_sta_test.txt --durations charades.json --rate 0.3 --out fairer.txt`
    """
    from svlta.evaluation.annotations import debias as icgf
    from svlta.evaluation.annotations.reading import describe_faults, read_annotations
    from svlta.generation.common.findings import print_grid
    from svlta.generation.common.outputs import Output

    if not 0 <= rate < 1:
        raise SVLTAError(f"--rate is a share from 0 to below 1, not {rate:g}.")
    if out.exists() and any(given and given.exists() and out.samefile(given) for given in (path, durations)):
        raise SVLTAError(f"{out} is an input. Choose another --out.")
    output = Output.of_file(out, "debias", overwrite)
    output.claim([out.name])
    file = read_annotations(path, durations)
    for line in describe_faults([file]):
        console.err.print(line)
    found = icgf.debias(file, rate, seed, output, out.name)
    if as_json:
        print(json.dumps(found))
        return
    rows = [["rows", *(f"{side['n']:,}" for side in found.values())]]
    for key, label, digits in (("tjsd", "TJSD", 3), ("blind", "blind mIoU", 1)):
        rows += [
            [f"{label}, {name}", *(f"{side[key].get(name, 0):.{digits}f}" for side in found.values())]
            for name in found["before"][key]
        ]
    print_grid(["", *found], rows)
    console.out.print(f"Wrote {out}. Flatter is not always harder to guess: check the blind scores too.")


def export(
    config: options.Config,
    format: Annotated[
        str, typer.Option(help="charades, activitynet, qvhighlights, svlta for the authors' JSON, or virtualhome.")
    ],
    out: Annotated[Path, typer.Option(help="The file to write.")],
    split: options.Split = "test",
    column: Annotated[str | None, typer.Option(help="The text: query, or sentence, the default for svlta.")] = None,
    graphs: options.Graphs = None,
    address: options.Address = None,
    data: options.Data = "svlta",
    overwrite: options.Overwrite = False,
) -> None:
    """Write a split in another dataset's format, for existing training code, or as VirtualHome's programs.

    Example: `svlta export --config default --split train --format charades --out train.txt`
    """
    from svlta.evaluation.annotations.writing import FORMATS
    from svlta.generation.common.errors import check_choice
    from svlta.generation.common.outputs import Output
    from svlta.generation.corpus.reader import Corpus

    check_choice("format", format, [*FORMATS, "virtualhome"])
    column = column or ("sentence" if format == "svlta" else "query")
    check_choice("text column", column, ("query", "sentence"))
    output = Output.of_file(out, "export", overwrite)
    corpus = Corpus.open(data)
    if format == "virtualhome":
        from svlta.generation.virtualhome.programs import listing
        from svlta.generation.virtualhome.sources import read_scenes

        if corpus.manifest.drawn:
            raise SVLTAError("Programs need a corpus from `svlta generate --simulator virtualhome`.")
        files = {out: listing(corpus.planned(config, split), read_scenes(graphs, address))}
    else:
        files = FORMATS[format](corpus.rows(config, split).drop_columns("recipe").to_pylist(), column, out)
    texts = {path.name: text for path, text in files.items()}
    output.adopt(texts, lambda path: path.read_bytes() == texts[path.name].encode())
    output.write(texts)
    for path in files:
        console.out.print(f"Wrote {path}")
