"""What every page owes a stranger, in a real browser."""

import json
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import cli, serving

import svlta
from svlta.dataset_card import viewer

pytestmark = pytest.mark.slow
TINY = {"frames": 1, "size": (32, 24)}


@pytest.fixture(autouse=True)
def here(work, monkeypatch):
    monkeypatch.chdir(work)
    monkeypatch.setattr(viewer, "SIZE", (32, 24))


def visit(page, path, width=360):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(path.resolve().as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator(".finding:visible").first.inner_text().endswith(".")


def played(page):
    return page.evaluate("document.querySelector('video').currentTime")


def test_a_rows_video_opens_at_its_moment_and_seeks_through_a_server_without_ranges(rows, work, page):
    row = min((row for row in rows if row["start"] > 5), key=lambda row: row["duration"])
    svlta.show(row["id"])
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=work))) as server:
        online = page.context.browser.new_page(viewport={"width": 360, "height": 700})
        online.goto(f"http://127.0.0.1:{server.server_port}/show/")
        online.wait_for_function("document.querySelector('video').currentTime > 0")
        assert played(online) == pytest.approx(row["start"], abs=0.1) and row["query"] in online.inner_text(".chosen")
        last = online.locator(".steps button").last
        last.focus()
        online.keyboard.press("Enter")
        assert played(online) == pytest.approx(svlta.steps(row)[-1].start, abs=0.1)
        assert 0 <= online.locator("video").bounding_box()["y"] < 400
        (work / f"show/videos/{row['video_id']}.mp4").unlink()
        online.reload()
        online.wait_for_selector(".lost:visible")
    visit(page, work / "show/index.html")
    page.wait_for_selector(".lost:visible")


def test_a_runs_failures_play_with_the_answer_and_the_truth(work, page):
    video = svlta.script(["grab cutleryfork", "wait 1"], home=3)
    rows = [video | {"query": "He takes it.", "start": 1.0, "end": 2.0, "id": name} for name in ("right", "wrong")]
    svlta.evaluate(lambda id: (1, 2) if id == "right" else "<i>From 0 to 0.5 s</i>", rows=rows, out="run", **TINY)
    cli("show", "run", cwd=work)
    visit(page, work / "show/index.html")
    assert "1 of 2 answers wrong" in page.inner_text(".finding") and "grab the fork" in page.inner_text(".steps")
    text = page.inner_text(".question")
    assert "True: 1 to 2 s" in text and "Answered: 0 to 0.5 s" in text and "<i>From 0 to 0.5 s</i>" in text
    [clip] = (work / "show/videos").glob("*.mp4")
    drawn = clip.stat().st_mtime_ns
    cli("show", "run", cwd=work)
    assert clip.stat().st_mtime_ns == drawn


def test_failures_on_another_dataset_play_from_its_videos(filmed):
    options = {"annotations": "test.txt", "durations": "lengths.csv", "videos": "videos"}
    run = svlta.evaluate(lambda: "never", out="run", limit=1, **options, **TINY)
    with pytest.raises(svlta.SVLTAError, match="--videos"):
        svlta.show(run)
    assert len(list(svlta.show(run, videos="videos").parent.glob("videos/*.mp4"))) == 1


@pytest.mark.parametrize("answer", [(12000, 15000), "这个事件" * 400 + "在 0:17", "\n" * 580 + "at 0:17"])
def test_a_report_shows_the_whole_answer_and_explains_its_terms(answer, short_row, work, page):
    run = svlta.evaluate(lambda: answer, rows=[short_row], column="sentence", out="run", **TINY)
    visit(page, work / "run/report.html")
    reply = page.locator(".reply")
    assert reply.text_content().endswith("0:17" if isinstance(answer, str) else "(12000, 15000)")
    assert reply.bounding_box()["height"] < 200 and short_row["sentence"] in page.inner_text(".example")
    assert "Right answers" not in page.locator("h2").all_inner_texts()
    assert {"mIoU", "R1", "blind", "no answer"} <= set(page.locator("dfn").all_inner_texts())
    box = page.locator(".totals th").last.bounding_box()
    assert box["x"] + box["width"] <= 360
    assert not isinstance(answer, str) or run.commonest["answer"].endswith("0:17'")


def test_the_board_tells_namesakes_apart_links_its_tabs_and_works_by_keyboard(work, page):
    for count in (1, 2):
        svlta.evaluate(lambda duration: (0, duration), "needle", frames=count, size=(16, 16), out=f"runs/{count}")
    forged = shutil.copytree("runs/1", work / "runs/forged") / "result.json"
    forged.write_text(json.dumps(json.loads(forged.read_text()) | {"name": "blind:\u202e text"}))
    svlta.evaluate("blind", "qa", out="runs/qa")
    visit(page, svlta.leaderboard("runs", "board").page)
    page.goto(f"{page.url}#needle")
    names = page.locator("td.name:visible").all_inner_texts()
    assert all(any(text in name for name in names) for text in ("frames 1", "frames 2", "a run called “blind: text”"))
    assert "Runs that beat guessing: 0 of 3" in page.inner_text(".finding:visible")
    page.get_by_role("button", name="lead").press("Enter")
    assert page.inner_text("[aria-sort=descending]:visible") == "lead"
    page.locator("td.name button:visible").first.press("Enter")
    assert "R1@0.7" in page.inner_text(".details:visible")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("searchbox").fill("nobody")
    assert page.locator(".no-match:visible").count() == 1
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_a_board_is_made_of_the_folders_of_shift_and_adapt(tmp_path, page):
    svlta.generate("tiny", scale=0.001, configs=["shift_low_bias", "default"])
    svlta.features("default", out="features", data="tiny", clips=16, workers=1)
    options = {"features": "features", "epochs": 1, "data": "tiny"}
    svlta.shift(["vslnet"], out="shift", **options)
    svlta.adapt(["vslnet"], out="adapt", hold_out="scene=0", **options)
    board = svlta.leaderboard(["shift", "adapt"], "board", data="tiny")
    visit(page, board.page)
    for tab, term in (("Shift", "RC"), ("Adaptation", "lead")):
        page.get_by_role("link", name=tab).click()
        page.wait_for_selector(f"a[aria-current=true]:text('{tab}')")
        assert "vslnet" in page.inner_text(".board:visible") and term in page.locator("dfn:visible").all_inner_texts()
    assert not board.left_out


def test_an_audit_states_its_finding_and_what_it_leaves_out(work, page):
    found = svlta.audit("svlta", sample=0, out="audit")
    visit(page, work / "audit/index.html")
    assert f"scores {max(found.blind.values()):.1f} mIoU" in page.inner_text(".finding")
    assert "of 96 are shown" in page.inner_text("body") and "TJSD" in page.inner_text("figcaption")
    high, low = (found.configs[f"shift_{bias}_bias test"]["tjsd_of_actions"] for bias in ("high", "low"))
    assert high > low
