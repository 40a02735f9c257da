"""`svlta features`, `train`, `shift` and `adapt`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from svlta.evaluation.commands import options
from svlta.generation.common import console
from svlta.generation.common.errors import SVLTAError, require_models
from svlta.generation.common.hub import check_id

_NAMES = "2d-tan, vslnet, lgi, qd-detr, dcm or shuffling"
Features = Annotated[Path, typer.Option(help="The folder that `svlta features` wrote.")]
Models = Annotated[list[str], typer.Option("--model", help=f"One or more of {_NAMES}, or all.")]
MoreModels = Annotated[list[str] | None, typer.Argument(hidden=True)]
Size = Annotated[str | None, typer.Option(help="small, the default without a GPU, or published.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="The seed of the weights and of the order of the rows.")]
Epochs = Annotated[int | None, typer.Option(min=1, help="By default the model's own number, or more on few rows.")]
Out = Annotated[Path, typer.Option(help="The folder to write to. Give the same one again to resume.")]


def _load_torch() -> None:
    require_models()
    console.err.print("Loading torch and the text encoder")


def features(
    out: Out,
    config: options.ConfigOrNone = None,
    split: Annotated[str | None, typer.Option(help="Only this split. By default, all.")] = None,
    annotations: options.Annotations = None,
    durations: options.Durations = None,
    videos: options.Videos = None,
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
    from svlta.generation.common.ray_cluster import Cluster

    cluster = Cluster(ray) if ray is not None else None
    require_models()
    import pyarrow as pa

    from svlta.evaluation.grounding.features import choose_encoding, extract
    from svlta.evaluation.runs.eval_set import EvalSet
    from svlta.generation.common.outputs import Output
    from svlta.generation.rows.configs import CONFIGS

    output = Output(out, "features", overwrite)
    if annotations and not videos:
        raise SVLTAError("--annotations needs --videos, the folder that holds their videos.")
    splits = [split] if split else CONFIGS[config].splits if config in CONFIGS else ["test"]
    rows = pa.concat_tables(
        EvalSet.chosen(
            config=config, split=name, data=data, annotations=annotations, durations=durations, videos=videos
        ).rows
        for name in splits
    )
    encoding = choose_encoding(output, encoder, text_encoder, options.read_size(size) if size else None, clips)
    store = extract(rows, output, encoding, workers, cluster)
    console.out.print(f"{out} holds the features of {store.videos:,} videos.")


def train(
    model: Annotated[str, typer.Option(help=f"{_NAMES}.")],
    config: options.Config,
    features: Features,
    out: Out,
    size: Size = None,
    seed: Seed = 0,
    epochs: Epochs = None,
    push: Annotated[str | None, typer.Option(help="Then upload the model to this ORG/NAME on the Hub.")] = None,
    public: options.Public = False,
    data: options.Data = "svlta",
    overwrite: options.Overwrite = False,
) -> None:
    """Train a grounding model, and keep the epoch that does best on validation.

    Example: `svlta train --model vslnet --config default --features features --out models/vslnet`
    """
    if push:
        check_id(push)
    _load_torch()
    from svlta.evaluation.grounding import checkpoints, trainer
    from svlta.evaluation.grounding.store import Store
    from svlta.generation.corpus.reader import Corpus

    training_data = trainer.TrainingData.of(Corpus.open(data), config)
    if best := trainer.train(model, size, seed, epochs, training_data, Store(features), out, overwrite):
        console.out.print(f"Kept epoch {best['epoch']}, with a validation mIoU of {best['validation_mIoU']:.1f}.")
        console.out.print(f"Score it with: svlta eval --model {out} --features {features} --config {config} --out RUN")
        if push:
            console.out.print(f"Uploaded to {checkpoints.push(out, push, public, overwrite)}")


def shift(
    models: Models,
    features: Features,
    out: Out,
    more: MoreModels = None,
    size: Size = None,
    seed: Seed = 0,
    epochs: Epochs = None,
    as_json: options.AsJson = False,
    data: options.Data = "svlta",
    overwrite: options.Overwrite = False,
) -> None:
    """Train on `shift_high_bias`, and measure the drop to `shift_low_bias`: the paper's table 4.

    Example: `svlta shift --model vslnet shuffling --features features --out shift`
    """
    _load_torch()
    from svlta.evaluation.grounding import studies
    from svlta.generation.common.outputs import Output
    from svlta.generation.corpus.reader import Corpus

    study = studies.Study.of([*models, *(more or [])], size, seed, epochs, features, Output(out, "shift", overwrite))
    found = studies.shift(study, Corpus.open(data))
    print(json.dumps(found)) if as_json else studies.print_shift(found)


def adapt(
    models: Models,
    features: Features,
    out: Out,
    more: MoreModels = None,
    annotations: options.Annotations = None,
    durations: options.Durations = None,
    videos: options.Videos = None,
    hold_out: Annotated[str | None, typer.Option(help="In place of another dataset: scene=6, or agent=Male2.")] = None,
    size: Size = None,
    seed: Seed = 0,
    epochs: Epochs = None,
    as_json: options.AsJson = False,
    data: options.Data = "svlta",
    overwrite: options.Overwrite = False,
) -> None:
    """Train on `default`, and score with no further training on another dataset: the paper's table 5.

    Example: `svlta adapt --model vslnet --features features --hold-out scene=6 --out adapt`
    """
    _load_torch()
    from svlta.evaluation.grounding import studies
    from svlta.evaluation.runs.eval_set import EvalSet
    from svlta.generation.common.outputs import Output
    from svlta.generation.corpus.reader import Corpus

    if bool(hold_out) == bool(annotations):
        raise SVLTAError("Give either --annotations with --videos, or --hold-out.")
    study = studies.Study.of([*models, *(more or [])], size, seed, epochs, features, Output(out, "adapt", overwrite))
    target = hold_out or EvalSet.chosen(annotations=annotations, durations=durations, videos=videos)
    found = studies.adapt(study, Corpus.open(data), target)
    print(json.dumps(found)) if as_json else studies.print_adaptation(found)
