"""The written tasks, called as lmms-eval calls them."""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from conftest import cli

import svlta
from svlta.evaluation.asking import questions
from svlta.evaluation.lmms.task import _task_of
from svlta.evaluation.scoring.metrics import METRICS
from svlta.generation.rows.configs import CONFIGS

TINY = {"frames": 2, "size": (32, 24)}
REPLIES = ["From 0:05 to 0:40.", "I cannot tell.", "<think>1 to 2</think>\n\n10 to 90 seconds"]


class TaskLoader(yaml.SafeLoader):
    pass


TaskLoader.add_constructor("!function", lambda loader, node: node.value)


@pytest.fixture(autouse=True)
def here(work, monkeypatch):
    monkeypatch.chdir(work)


def loaded(name="svlta_qa", folder=Path("tasks")):
    """As in a new process."""
    _task_of.cache_clear()
    return SimpleNamespace(
        **runpy.run_path(str(folder / f"{name}.py")),
        config=yaml.load((folder / f"{name}.yaml").read_text(), TaskLoader),
        docs=[json.loads(line) for line in (folder / f"{name}.jsonl").read_text().splitlines()],
    )


def samples_log(task, replies):
    samples = [
        {"doc_id": number, "target": doc["target"], "filtered_resps": reply} | task.process_results(doc, [reply])
        for number, (doc, reply) in enumerate(zip(task.docs, replies, strict=False))
    ]
    Path("samples.jsonl").write_text("".join(json.dumps(sample) + "\n" for sample in samples))
    return samples


def totals(task, samples):
    functions = {entry["metric"]: entry["aggregation"].partition(".")[2] for entry in task.config["metric_list"]}
    return {metric: getattr(task, name)([sample[metric] for sample in samples]) for metric, name in functions.items()}


def test_the_command_writes_a_task_for_each_config_that_works_from_anywhere(work, corpus, monkeypatch):
    prompt = '{query}: "when"?\n- !function os.system {{ 7 * 7 }} #'
    printed = cli("lmms-eval", "--out", "tasks", "--prompt", prompt, "--max-new-tokens", 9, "--json", cwd=work)
    expected = {f"svlta_{config}": corpus.manifest.rows[config]["test"] for config in CONFIGS}
    assert json.loads(printed.stdout)["tasks"] == expected

    monkeypatch.chdir(work.parent)
    task = loaded("svlta_needle", work / "tasks")
    assert task.doc_to_text(task.docs[0]).endswith(prompt.removeprefix("{query}"))
    assert task.config["generation_kwargs"] == {"max_new_tokens": 9, "temperature": 0, "do_sample": False, "until": []}


def test_both_kinds_of_back_end_get_the_frames_with_their_times(rows):
    svlta.lmms_eval("tasks", prompt="When is {query}?", **TINY)
    task, row = loaded(), rows[0]
    doc, middle = task.docs[0], row["duration"] / 2
    frames = svlta.frames(row, [0, middle], TINY["size"])
    prompt = f"When is {row['query'].rstrip('.')}?"

    (message,) = task.doc_to_messages(doc)
    _, first_time, first, second_time, second, asked = message["content"]
    assert (first_time["text"], second_time["text"]) == ("Frame at 0.0 seconds:", f"Frame at {middle:.1f} seconds:")
    assert np.array_equal([first["url"], second["url"]], frames)
    assert asked["text"].strip() == prompt

    assert np.array_equal(task.doc_to_visual(doc), frames)
    assert task.doc_to_text(doc).endswith(f"Its frames are at 0.0, {middle:.1f} seconds.\n{prompt}")


def test_a_video_is_drawn_once_in_any_order_of_its_questions(monkeypatch):
    drawn = []

    def draw(row, times, size):
        drawn.append(row["video_id"])
        return np.zeros((2, 24, 32, 3), np.uint8)

    monkeypatch.setattr(questions, "frames", draw)
    svlta.lmms_eval("tasks", **TINY)
    task = loaded("svlta_default")
    for doc in sorted(task.docs, key=lambda doc: doc["target"]):
        task.doc_to_messages(doc)
    assert sorted(drawn) == sorted({doc["video_id"] for doc in task.docs})
    assert len(drawn) < len(task.docs)


@pytest.mark.parametrize("config", ["qa", "needle"])
def test_the_metrics_and_the_log_give_the_score_of_the_replies(config):
    svlta.lmms_eval("tasks", unit="percent")
    task = loaded(f"svlta_{config}")
    replies = dict(zip((doc["id"] for doc in task.docs), [*REPLIES, "20 to 80", "0 to 50"], strict=False))
    predictions = [{"id": name, "answer": reply, "unit": "percent"} for name, reply in replies.items()]
    ours = svlta.score(predictions, config=config, limit=len(replies))

    expected = {metric: ours[metric] for metric in METRICS}
    expected |= {"blind_mIoU": max(ours.blind.values()), "read": 100 * ours.share_read, "failed": 0}
    assert totals(task, samples_log(task, replies.values())) == pytest.approx(expected)
    assert svlta.score("samples.jsonl", config=config, limit=len(replies)) == ours
    assert svlta.score("samples.jsonl", config=config).answers["missing"] == len(task.docs) - len(replies)


def test_neither_a_failed_request_nor_the_target_is_read_as_an_answer():
    svlta.lmms_eval("tasks")
    task = loaded()
    samples = samples_log(task, ["[LMMS_EVAL_REQUEST_FAILED after 5 retries] Try again in 1 to 60 seconds.", ""])
    assert totals(task, samples).items() >= {"mIoU": 0, "read": 0, "failed": 50}.items()
    score = svlta.score("samples.jsonl", config="qa", limit=2)
    assert (score.mIoU, score.empty["after a failed request"]) == (0, 1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda sample: sample.pop("svlta"), "not from a task"),
        (lambda sample: sample.update(filtered_resps=["1 to 2", "3 to 4"]), "one reply"),
        (lambda sample: sample["svlta"].update(asked="other"), "another question"),
        (lambda sample: sample["svlta"].update(id="v0-00"), "unknown id"),
    ],
)
def test_another_log_is_refused(change, cause):
    svlta.lmms_eval("tasks")
    (sample,) = samples_log(loaded(), REPLIES[:1])
    change(sample)
    with pytest.raises(svlta.SVLTAError, match=cause):
        svlta.score([sample], config="qa")


def test_a_regenerated_corpus_stops_the_task_and_has_no_use_for_the_old_videos():
    svlta.lmms_eval("tasks")
    svlta.render("qa", "videos", limit=1, size=(32, 24), fps=0.1, workers=1)
    svlta.generate(seed=4, scale=0.001, overwrite=True)
    with pytest.raises(svlta.SVLTAError, match="has changed since"):
        loaded()
    with pytest.raises(svlta.SVLTAError, match="none of this corpus's"):
        svlta.lmms_eval("tasks", videos="videos")


def test_files_are_given_if_they_are_all_there_and_unchanged(rows):
    (video,) = svlta.render("qa", "videos", limit=1, size=(32, 24), fps=0.1, workers=1)
    written = svlta.lmms_eval("tasks", videos="videos")
    assert written.with_files["svlta_qa"] == sum(row["video_id"] == video.stem for row in rows)
    task = loaded()
    first, last = task.docs[0], task.docs[-1]
    assert task.doc_to_visual(first) == [str(video.resolve())]
    assert task.doc_to_messages(first)[0]["content"][0] == {"type": "video", "url": str(video.resolve())}
    assert task.doc_to_text(first).startswith(f"The video lasts {rows[0]['duration']:g} seconds.")
    with pytest.raises(svlta.SVLTAError, match="is missing"):
        task.doc_to_text(last)
    with pytest.raises(svlta.SVLTAError, match="picks the frames"):
        svlta.lmms_eval("tasks", videos="videos", frames=8)

    svlta.render("qa", "videos", limit=1, size=(32, 24), fps=0.2, workers=1, overwrite=True)
    with pytest.raises(svlta.SVLTAError, match="no longer holds"):
        loaded()


def test_an_edited_task_is_replaced_only_on_the_users_word():
    svlta.lmms_eval("tasks")
    Path("tasks/svlta_qa.yaml").write_text("task: mine")
    with pytest.raises(svlta.SVLTAError, match="has been changed"):
        svlta.lmms_eval("tasks")
    svlta.lmms_eval("tasks", overwrite=True)
    assert loaded().config["task"] == "svlta_qa"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"prompt": "When?"}, "must contain"),
        ({"column": "start"}, "text column"),
        ({"frames": 0}, "frames"),
        ({"videos": "nowhere"}, "holds no videos"),
        ({"data": "./nowhere"}, "nowhere"),
    ],
)
def test_mistakes_are_named_before_anything_is_written(options, cause):
    with pytest.raises(svlta.SVLTAError, match=cause):
        svlta.lmms_eval("tasks", **options)
    assert not Path("tasks").exists()
