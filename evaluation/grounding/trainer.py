"""The one trainer."""

import json
import math
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from accelerate import Accelerator

from svlta.evaluation.grounding import checkpoints
from svlta.evaluation.grounding.checkpoints import ModelRecord, Training
from svlta.evaluation.grounding.examples import Examples
from svlta.evaluation.grounding.models import MODELS
from svlta.evaluation.grounding.models.blocks import Grounder
from svlta.evaluation.grounding.store import Store
from svlta.evaluation.pretrained import hardware
from svlta.evaluation.reports.pages import filled
from svlta.evaluation.running.processes import Processes
from svlta.evaluation.scoring.metrics import iou
from svlta.generation.common.console import err, progress
from svlta.generation.common.errors import SVLTAError, check_choice
from svlta.generation.common.files import data_file
from svlta.generation.common.outputs import Output
from svlta.generation.corpus.reader import Corpus, fingerprint
from svlta.generation.rows.span_lists import with_one_span

SIZES = data_file(__file__, "models")
_SMALL_SCHEDULE_ROWS = 9000
_MAX_TIMES_LONGER = 8
_SAMPLED_VIDEOS = 500  # for the features' mean and spread


@dataclass(frozen=True)
class TrainingData:
    """What a model learns from. The test rows are not here, so nothing can be selected on them."""

    train: pa.Table
    validation: pa.Table
    about: dict[str, Any]

    @classmethod
    def of(cls, corpus: Corpus, config: str) -> "TrainingData":
        """The models give one span, so they learn from the rows that have one."""
        return cls(
            with_one_span(corpus.rows(config, "train")),
            with_one_span(corpus.rows(config, "validation")),
            {"corpus": corpus.manifest.stream(config).fingerprint, "config": config},
        )


def train(
    name: str,
    size: str | None,
    seed: int,
    epochs: int | None,
    training_data: TrainingData,
    store: Store,
    out: Path,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Train, or resume. Every process gives the log line of the epoch that was kept."""
    check_choice("model", name, MODELS)
    on_cpu = hardware()[0] == "cpu"
    size = size or ("small" if on_cpu else "published")
    check_choice("size", size, SIZES[name])
    processes = Processes()
    output = Output(out, "train", overwrite)
    processes.leader(checkpoints.check_room, output)
    # Without bfloat16 there is no mixed precision: float16 would need a loss scale to be resumed too.
    accelerator = Accelerator(cpu=on_cpu, mixed_precision="bf16" if hardware()[1] == torch.bfloat16 else "no")
    examples = Examples(training_data.train, store)
    validation = Examples(training_data.validation, store)
    examples.note_actions()
    record = ModelRecord(
        model=name,
        size=size,
        network=SIZES[name][size]["network"],
        training=SIZES[name][size]["training"] | {"epochs": epochs or _usual_epochs(name, size, len(examples))},
        seed=seed,
        processes=processes.size,
        encoding=store.record.encoding,
        text_width=examples.text_width,
        trained_on=training_data.about
        | {"rows": fingerprint(training_data.train, training_data.validation), "look": store.record.look},
    )
    with ExitStack() as stack:
        processes.leader(_claim, stack, output, record)
        model, optimiser = fresh_model(record, examples, accelerator.device)
        log = checkpoints.load_progress(out, model, optimiser)
        wrapped, optimiser = accelerator.prepare(model, optimiser)
        for epoch in range(len(log), record.training.epochs):
            line = run_epoch(wrapped, optimiser, accelerator, examples, record, epoch)
            line["validation_mIoU"] = float(100 * iou(*validation.predict(model).T, *validation.fractions.T).mean())
            log.append(line)
            processes.leader(_save, output, model, optimiser, log)
            if processes.leads:
                err.print(
                    f"{name}, epoch {epoch + 1} of {record.training.epochs}: loss {sum(line['losses'].values()):.3f}, "
                    f"validation mIoU {line['validation_mIoU']:.1f}, {line['seconds']:.0f} s"
                )
        return processes.leader(_finish, output, record, log)


def _usual_epochs(name: str, size: str, rows: int) -> int:
    """A small model needs about as many steps on a small corpus as on the one that its schedule was chosen for."""
    times = min(max(_SMALL_SCHEDULE_ROWS / rows, 1), _MAX_TIMES_LONGER) if size == "small" else 1
    return round(times * SIZES[name][size]["training"]["epochs"])


def _claim(stack: ExitStack, output: Output, record: ModelRecord) -> None:
    stack.enter_context(output.locked())
    checkpoints.begin(output, record)


def fresh_model(
    record: ModelRecord, examples: Examples, device: torch.device | str
) -> tuple[Grounder, torch.optim.Optimizer]:
    torch.manual_seed(record.seed)
    model = record.build()
    slots = examples.slots[:: 1 + len(examples) // _SAMPLED_VIDEOS]
    sample = torch.from_numpy(examples.features[slots, :: 1 + record.encoding.clips // 8]).flatten(0, 1).float()
    model.centre = sample.mean(0)
    # The floor keeps a feature that hardly varies here from dominating on other videos.
    model.spread = sample.std(0) + 0.1 * sample.std(0).mean() + 1e-6
    model.to(device)
    matrices = [value for value in model.parameters() if value.dim() > 1]
    others = [value for value in model.parameters() if value.dim() <= 1]
    groups = [{"params": matrices, "weight_decay": record.training.decay}, {"params": others, "weight_decay": 0.0}]
    return model, torch.optim.AdamW(groups, record.training.lr, fused=True)


def lr_at(training: Training, epochs_done: float) -> float:
    done = epochs_done / training.epochs
    shares = {
        "constant": 1.0,
        "linear": 1 - done,
        "cosine": min(0.05 + 20 * done, 1) * (1 + math.cos(math.pi * done)) / 2,
        "step": 0.1 ** (epochs_done // training.step),
    }
    return training.lr * shares[training.schedule]


def run_epoch(
    model: Any, optimiser: Any, accelerator: Accelerator, examples: Examples, record: ModelRecord, epoch: int
) -> dict[str, Any]:
    """Everything random in an epoch follows from the seed and its number, so a resumed run is the same run."""
    training = record.training
    rank, processes = accelerator.process_index, accelerator.num_processes
    order = np.random.default_rng([record.seed, epoch]).permutation(len(examples))
    torch.manual_seed(int(np.random.default_rng([record.seed, epoch, rank]).integers(2**62)))
    batches = np.array_split(order, max(len(order) // (training.batch * processes), 1))
    totals: dict[str, Any] = Counter()
    began = time.perf_counter()
    fetching = 0.0
    model.train()
    with progress(f"{record.model}, epoch {epoch + 1} of {training.epochs}", len(batches), logged=False) as advance:
        for step, indices in enumerate(batches):
            before = time.perf_counter()
            batch = examples.batch(indices[rank::processes], accelerator.device)
            fetching += time.perf_counter() - before
            terms = model(batch)
            accelerator.backward(sum(terms.values()))
            if training.clip:
                accelerator.clip_grad_norm_(model.parameters(), training.clip)
            for group in optimiser.param_groups:
                group["lr"] = lr_at(training, epoch + step / len(batches))
            optimiser.step()
            optimiser.zero_grad()
            # The sums stay on the device until the epoch ends.
            totals.update({name: term.detach() for name, term in terms.items()})
            advance()
    losses = {name: float(accelerator.reduce(total, "mean")) / len(batches) for name, total in totals.items()}
    if not all(map(math.isfinite, losses.values())) or not all(value.isfinite().all() for value in model.parameters()):
        raise SVLTAError(
            f"The loss of {record.model} was not finite in epoch {epoch + 1}. The last good checkpoint stays. Check "
            "the features."
        )
    seconds = time.perf_counter() - began
    return {
        "epoch": epoch + 1,
        "losses": losses,
        "seconds": round(seconds, 2),
        "data_share": round(fetching / seconds, 3),
    }


def _finish(output: Output, record: ModelRecord, log: list[dict[str, Any]]) -> dict[str, Any]:
    best = _best(log)
    _write_log(output, log)
    output.write({checkpoints.CARD: filled(__file__, "model_card.md", record=record, best=best)})
    return best


def _write_log(output: Output, log: list[dict[str, Any]]) -> None:
    output.write({checkpoints.LOG: "".join(json.dumps(line) + "\n" for line in log)})


def _best(log: list[dict[str, Any]]) -> dict[str, Any]:
    return max(log, key=lambda line: line["validation_mIoU"])


def _save(output: Output, model: Grounder, optimiser: torch.optim.Optimizer, log: list[dict[str, Any]]) -> None:
    # The weights go first: if the rest is then lost, the epoch is run again and gives the same ones.
    if _best(log) is log[-1]:
        checkpoints.save_weights(output, model)
    checkpoints.save_progress(output, model, optimiser, log)
    _write_log(output, log)
