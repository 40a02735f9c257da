"""The training set, the reward, and what the trainers make of them."""

import json
import pickle
import sys

import av
import numpy as np
import pytest
from conftest import ROOT, SMOL, cli, run
from hypothesis import given, settings
from hypothesis import strategies as st

import svlta
from svlta.generation.common.splits import split_of
from svlta.generation.homes.people import appearance_id
from svlta.generation.recipes.stored import recipe_of
from svlta.generation.rows.table import KINDS

SMALL = {"size": (32, 24), "homes": 1}


@pytest.fixture(scope="module")
def batch():
    samples = svlta.training_set(1000, **SMALL)
    return samples.remove_columns("images")[:40]


def earned(batch, answer):
    rows = [dict(zip(batch, values, strict=True)) for values in zip(*batch.values(), strict=True)]
    return np.mean(svlta.reward(list(map(answer, rows)), **batch))


def test_a_sample_depends_on_its_seed_and_index_alone():
    samples = svlta.training_set(1_000_000, frames=8, seconds=(10, 15), kinds="once", **SMALL)
    sample = samples[999_999]
    assert pickle.loads(pickle.dumps(samples.shard(10, 9).select([99_999])))[0] == sample
    assert svlta.training_set(10**6, 1, frames=8, seconds=(10, 15), kinds="once", **SMALL)[-1]["id"] != sample["id"]
    assert sample["kind"] == "once" and 10 <= sample["duration"] <= 15

    def shown(frames, prompt):
        assert np.array_equal(frames, sample["images"]) and sample["prompt"][0]["content"][-1]["text"] == f"\n{prompt}"
        return sample["completion"][0]["content"][0]["text"]

    row = {name: value for name, value in sample.items() if name not in ("images", "prompt", "completion")}
    assert svlta.evaluate(shown, rows=[row], frames=8, size=(32, 24)).mIoU == pytest.approx(100)


def test_it_has_every_kind_nothing_of_a_test_and_only_what_its_frames_show(batch):
    assert set(batch["kind"]) == set(KINDS) and {split_of(home) for home in batch["home_id"]} == {"train"}
    for recipe, duration, spans in zip(batch["recipe"], batch["duration"], batch["spans"], strict=True):
        assert {split_of(appearance_id(one.looks)) for one in recipe_of({"recipe": recipe}).people} == {"train"}
        assert all(any(start < index * duration / 16 < end for index in range(16)) for start, end in spans)


def test_a_kind_that_the_frames_cannot_show_gives_way_to_another():
    samples = svlta.training_set(3, frames=1, kinds=["relative", "never"], seconds=8, **SMALL)
    assert samples.remove_columns("images")[:]["kind"] == ["never"] * 3


def test_its_own_completion_earns_1_and_no_trick_beats_blind(batch):
    assert earned(batch, lambda row: row["completion"]) == pytest.approx(1)
    rows = {name: values for name, values in batch.items() if name not in ("prompt", "completion")}
    table = [dict(zip(rows, values, strict=True)) for values in zip(*rows.values(), strict=True)]
    blind = svlta.evaluate("blind", rows=table).mIoU / 100
    tricks = [
        lambda row: "never",
        lambda row: f"0 - {row['duration']} seconds",
        lambda row: ", ".join(f"{start} - {start + 1} seconds" for start in range(0, 50, 2)),
        lambda row: f"never, or 0 - {row['duration']} seconds",
        lambda row: row["prompt"],
    ]
    assert all(earned(batch, trick) <= blind + 1e-9 for trick in tricks)


ANYTHING = st.recursive(
    st.none() | st.floats() | st.binary() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["role", "content", "text"]), inner),
    max_leaves=5,
)


@settings(max_examples=60)
@given(ANYTHING)
def test_the_reward_never_raises(completion):
    [value] = svlta.reward([completion], spans=[[[3, 8]]], duration=[20.0], trainer_state=object())
    assert 0 <= value <= 1


@pytest.mark.parametrize(
    "options",
    [{"n": 0}, {"n": 10**12}, {"kinds": "who", "people": 1}, {"seconds": (9, 3)}, {"cameras": []}, {"frames": 0}],
)
def test_bad_options_are_refused(options):
    with pytest.raises(svlta.SVLTAError):
        svlta.training_set(**{"n": 5} | options)


def test_other_trainers_get_conversations_with_their_videos(work):
    for split in ("train", "test"):
        words = "--split", split, "--limit", 1, "--fps", 0.02, "--out", f"tuning/{split}.jsonl"
        cli("export", "--config", "stories", "--format", "llama-factory", *words, cwd=work)
    index = json.loads((work / "tuning/dataset_info.json").read_text())
    assert list(index) == ["train", "test"] and index["test"]["columns"] == {"messages": "messages", "videos": "videos"}
    line = json.loads((work / "tuning" / index["test"]["file_name"]).read_text())
    question, answer = (message["content"] for message in line["messages"])
    predictions = [{"id": svlta.evaluate("blind", "stories", limit=1, data=work / "svlta").predictions[0]["id"]}]
    predictions[0]["answer"] = answer
    assert svlta.score(predictions, config="stories", limit=1, data=work / "svlta").mIoU == pytest.approx(100)
    with av.open(work / "tuning" / line["videos"][0]) as file:
        assert question.count("<video>") == 1 and file.duration / av.time_base >= 40


@pytest.mark.slow
def test_trl_takes_the_set_as_it_is_and_feeds_what_the_evaluation_does(tmp_path):
    import torch
    from transformers import AutoProcessor
    from trl import SFTConfig, SFTTrainer

    processor = AutoProcessor.from_pretrained(SMOL)
    processor.image_processor.do_image_splitting = False
    samples = svlta.training_set(1, frames=2, kinds="state", seconds=10, **SMALL)
    config = SFTConfig(tmp_path, max_steps=1, max_length=None, bf16=False, save_strategy="no")
    trainer = SFTTrainer(SMOL, config, train_dataset=samples, processing_class=processor)
    trainer.model.model.vision_model.requires_grad_(False)
    fed = []
    trainer.model.model.register_forward_pre_hook(lambda _, given, named: fed.append(named), with_kwargs=True)
    assert np.isfinite(trainer.train().training_loss)
    trained = fed[0]
    fed.clear()
    row = samples.remove_columns(["images", "prompt", "completion"])[0]
    model = trainer.model, processor
    svlta.evaluate(model, rows=[row], frames=2, size=(32, 24), feed="images", max_new_tokens=1)
    asked = fed[0]["input_ids"][0]
    assert torch.equal(trained["input_ids"][0, : len(asked)], asked)
    assert trained["pixel_values"].shape[:2] == (1, 2) and trained["pixel_values"].std() > 0.1


@pytest.mark.slow
@pytest.mark.parametrize(("script", "own"), [("sft", ""), ("grpo", "--num_generations 2 --max_completion_length 6")])
def test_an_example_takes_real_steps_and_eval_loads_its_adapter(script, own, tmp_path, short_row):
    words = "--max_steps 2 --per_device_train_batch_size 2 --frames 4 --seconds 6 8 --kinds state --homes 1 --side 64"
    launch = sys.executable, "-m", "accelerate.commands.launch", ROOT / f"examples/{script}.py"
    run(*launch, "--output_dir", "tuned", *words.split(), *own.split(), cwd=tmp_path)
    state = json.loads((tmp_path / "tuned/checkpoint-2/trainer_state.json").read_text())
    assert state["global_step"] == 2
    found = svlta.evaluate(tmp_path / "tuned", rows=[short_row], frames=2, feed="images", max_new_tokens=2)
    assert found.protocol["model"]["fed_as"] == "images" and " on " in found.protocol["model"]["revision"]
