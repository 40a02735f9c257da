"""`svlta features`, `train`, `shift` and `adapt`."""

from pathlib import Path
from typing import Annotated

import typer

from svlta.evaluation.commands import options
from svlta.evaluation.commands.app import print_findings

_NAMES = "2d-tan, vslnet, lgi, qd-detr, dcm or shuffling"
Features = Annotated[Path, typer.Option(help="The folder that `svlta features` wrote.")]
Models = Annotated[list[str], typer.Option("--model", help=f"One or more of {_NAMES}, or all.")]
Size = Annotated[str | None, typer.Option(help="small, the default without a GPU, or published.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="The seed of the weights and of the order of the rows.")]
Seeds = Annotated[int, typer.Option(help="Train so many times, from --seed up. The intervals then include them.")]
Epochs = Annotated[int | None, typer.Option(min=1, help="By default the model's own number, or more on few rows.")]
Out = Annotated[Path, typer.Option(help="The folder to write to. Give the same one again to resume.")]


def features(
    out: Out,
    config: options.ConfigOrNone = None,
    split: Annotated[str | None, typer.Option(help="Only this split. By default, all.")] = None,
    annotations: options.Annotations = None,
    durations: options.Durations = None,
    videos: options.Videos = None,
    fields: options.Fields = None,
    skip_missing: options.SkipMissing = False,
    encoder: Annotated[str | None, typer.Option(help="An image encoder's Hub id; by default a ResNet-18.")] = None,
    text_encoder: Annotated[str | None, typer.Option(help="A text encoder's Hub id; by default MiniLM.")] = None,
    size: Annotated[str | None, typer.Option(help="Give the encoder frames of WIDTHxHEIGHT, unresized.")] = None,
    clips: Annotated[int | None, typer.Option(min=16, max=1024, help="Even frames a video; by default 64.")] = None,
    workers: options.Workers = None,
    ray: options.Ray = None,
    data: options.Data = "svlta",
    overwrite: options.Overwrite = False,
) -> None:
    """Encode videos into a feature store, which several configs and datasets can share.

    Example: `svlta features --config default --out features`
    """
    from svlta.evaluation.grounding import api

    found = api.features(
        config,
        out=out,
        split=split,
        annotations=annotations,
        durations=durations,
        videos=videos,
        fields=fields,
        skip_missing=skip_missing,
        encoder=encoder,
        text_encoder=text_encoder,
        size=options.read_size(size) if size else None,
        clips=clips,
        workers=workers,
        ray=ray,
        data=data,
        overwrite=overwrite,
    )
    print_findings(found)


def train(
    model: Annotated[str, typer.Option(help=f"{_NAMES}.")],
    config: options.Config,
    features: Features,
    out: Out,
    size: Size = None,
    seed: Seed = 0,
    seeds: Seeds = 1,
    epochs: Epochs = None,
    push: Annotated[str | None, typer.Option(help="Then upload the model to this ORG/NAME on the Hub.")] = None,
    public: options.Public = False,
    data: options.Data = "svlta",
    overwrite: options.Overwrite = False,
) -> None:
    """Train a grounding model, and keep the epoch that does best on validation.

    Example: `svlta train --model vslnet --config default --features features --out models/vslnet`
    """
    from svlta.evaluation.grounding import api
    from svlta.evaluation.running.processes import is_leading_process

    trained = api.train(
        model,
        config,
        features=features,
        out=out,
        size=size,
        seed=seed,
        seeds=seeds,
        epochs=epochs,
        push=push,
        public=public,
        data=data,
        overwrite=overwrite,
    )
    if is_leading_process():
        print_findings(trained)


def shift(
    models: Models,
    features: Features,
    out: Out,
    more: options.More = None,
    size: Size = None,
    seed: Seed = 0,
    seeds: Seeds = 1,
    epochs: Epochs = None,
    as_json: options.AsJson = False,
    data: options.Data = "svlta",
    overwrite: options.Overwrite = False,
) -> None:
    """Train on `shift_high_bias`, and measure the drop to `shift_low_bias`: the paper's table 4.

    Example: `svlta shift --model vslnet shuffling --features features --out shift`
    """
    from svlta.evaluation.grounding import api

    names = [*models, *(more or [])]
    found = api.shift(
        names,
        features=features,
        out=out,
        size=size,
        seed=seed,
        seeds=seeds,
        epochs=epochs,
        data=data,
        overwrite=overwrite,
    )
    print_findings(found, as_json)


def adapt(
    models: Models,
    features: Features,
    out: Out,
    more: options.More = None,
    annotations: options.Annotations = None,
    durations: options.Durations = None,
    videos: options.Videos = None,
    fields: options.Fields = None,
    skip_missing: options.SkipMissing = False,
    hold_out: Annotated[str | None, typer.Option(help="In place of another dataset: scene=6, or agent=Male2.")] = None,
    size: Size = None,
    seed: Seed = 0,
    seeds: Seeds = 1,
    epochs: Epochs = None,
    as_json: options.AsJson = False,
    data: options.Data = "svlta",
    overwrite: options.Overwrite = False,
) -> None:
    """Train on `default`, and score with no further training on another dataset: the paper's table 5.

    Example: `svlta adapt --model vslnet --features features --hold-out scene=6 --out adapt`
    """
    from svlta.evaluation.grounding import api

    names = [*models, *(more or [])]
    found = api.adapt(
        names,
        features=features,
        out=out,
        annotations=annotations,
        durations=durations,
        videos=videos,
        fields=fields,
        skip_missing=skip_missing,
        hold_out=hold_out,
        size=size,
        seed=seed,
        seeds=seeds,
        epochs=epochs,
        data=data,
        overwrite=overwrite,
    )
    print_findings(found, as_json)
