"""What makes each grounding model that model, and what all six must do."""

from dataclasses import replace

import pytest
import torch
import torch.nn.functional as F

from svlta.evaluation.grounding.models import MODELS, dcm, lgi, qd_detr, shuffling, vslnet
from svlta.evaluation.grounding.models.blocks import Batch, Shapes, best_ordered_pair, clip_bounds, inside, span_iou
from svlta.evaluation.grounding.models.moment_map import scaled_iou
from svlta.evaluation.grounding.trainer import SIZES
from svlta.evaluation.scoring.metrics import RC_METRICS, rc

SHAPES = Shapes(clips=16, video=8, text=6)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    torch.set_num_threads(1)


def build(name, size="small", shapes=SHAPES, **changes):
    return MODELS[name](shapes, **SIZES[name][size]["network"] | changes)


def planted(count, starts=(0, 5), clips=16, asked=None):
    """Videos with two of four actions: the one asked about, at a start in this range, and another elsewhere."""
    first, action = torch.randint(*starts, (count,)), torch.arange(count) % 4
    apart = (torch.arange(13) - first[:, None]).abs() >= 4
    other, other_first = (action + 1 + torch.randint(3, (count,))) % 4, torch.multinomial(apart.float(), 1)[:, 0]
    video = 0.1 * torch.randn(count, clips, 8)
    for start, kind in ((other_first, other), (first, action)):
        video = torch.where(inside(start, start + 3, clips)[..., None], 2.0 * F.one_hot(kind, 8)[:, None], video)
    named, start = (other, other_first) if asked == "other" else (action, first)
    words = F.one_hot(torch.stack([named * 0 + 4, named, named * 0 + 5], 1), 6).float()
    foreign = (named != action.roll(-1)) & (named != other.roll(-1))
    return Batch(
        video, words, torch.ones(count, 3, dtype=torch.bool), torch.stack([start, start + 4], 1) / clips, foreign
    )


def taught(model, steps=150, starts=(0, 13)):
    optimiser = torch.optim.Adam(model.parameters(), 3e-3)
    for step in range(steps):
        optimiser.param_groups[0]["lr"] = 4e-3 * (1 - step / steps)
        losses = model(planted(32, starts))
        optimiser.zero_grad()
        sum(losses.values()).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
    return model.eval()


def mean_iou(model, batch):
    with torch.no_grad():
        return float(span_iou(model.spans(batch), batch.spans).mean())


def moves(function, tensor, index):
    """Where the output changes when the input changes at the index."""
    changed = tensor.clone()
    changed[index] += 3 * torch.randn_like(changed[index])
    return (function(changed) - function(tensor)).abs() > 1e-6


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name not in ("vslnet", "shuffling"))) for name in MODELS]
)
def test_it_learns_planted_moments_follows_the_query_and_ignores_padding(name):
    model = taught(build(name), 300 if name in ("qd-detr", "lgi") else 150)
    assert mean_iou(model, planted(64)) > 0.6 and mean_iou(model, planted(64, asked="other")) > 0.6
    batch = planted(4)
    alone = Batch(*(getattr(batch, field)[:1] for field in vars(batch)))
    padded = replace(batch, words=F.pad(batch.words, (0, 0, 0, 5), value=9), mask=F.pad(batch.mask, (0, 5)))
    assert torch.allclose(model.spans(alone), model.spans(padded)[:1], atol=1e-4)
    if name == "qd-detr":
        right, wrong = (
            model.encode(*model.inputs(own), own.mask)[1]
            for own in (batch, replace(batch, clips=batch.clips.roll(-1, 0)))
        )
        moment = inside(*clip_bounds(batch.spans, 16), 16)
        # Only the wrong query's saliency is anchored, below 0; the true one's is ranked against it.
        assert wrong[batch.foreign].max() < min(0, right[moment].mean() - 1)


@pytest.mark.parametrize("name", MODELS)
def test_the_published_size_trains_even_on_one_moment_that_fills_its_video(name):
    model = build(name, "published")
    sum(model(replace(planted(1), spans=torch.tensor([[0.0, 1.0]]))).values()).backward()
    # Several processes need a gradient for every weight.
    assert [
        key for key, value in model.named_parameters() if value.grad is None or not value.grad.isfinite().all()
    ] == []


def test_the_best_ordered_pair_is_that_of_a_full_search():
    starts, ends = torch.randn(2, 50, 9)
    best = (starts[:, :, None] + ends[:, None] - 99 * torch.ones(9, 9).tril(-1)).flatten(1).argmax(1)
    assert torch.allclose(best_ordered_pair(starts, ends) * 9, torch.stack([best // 9, best % 9 + 1], 1).float())


@pytest.mark.parametrize(("kernel", "sees"), [(5, True), (1, False)])
def test_2d_tan_convolves_across_candidates(kernel, sees):
    model, clips = build("2d-tan", kernel=kernel), torch.randn(1, 96, 16, requires_grad=True)
    bounds = (model.candidates * 16).round().int().tolist()
    assert torch.equal(model.maxima(clips)[0], torch.stack([clips[0, :, first:end].amax(1) for first, end in bounds]))
    model.scores_of(model.maxima(clips), torch.randn(1, 96))[0, bounds.index([2, 5])].backward()
    assert bool(clips.grad[..., 10].any()) == sees
    assert scaled_iou(torch.tensor([0.5, 0.75, 1])).tolist() == [0, 0.5, 1]


def test_vslnet_gates_by_its_highlight_and_feeds_the_end_from_the_start():
    model, batch = build("vslnet").eval(), planted(4)
    model.logits(batch)[1].logsumexp(1).sum().backward()
    assert model.start_lstm.weight_ih_l0.grad.any()
    torch.nn.init.constant_(model.highlighter.bias, -1e4)
    starts, ends, _ = model.logits(batch)
    assert torch.allclose(starts, starts[:1]) and torch.allclose(ends, ends[:1])
    assert vslnet.highlight_labels(torch.tensor([20]), torch.tensor([39]), 64)[0].nonzero()[[0, -1], 0].tolist() == [
        18,
        41,
    ]


def test_lgi_is_local_and_then_global_with_phrases_in_sequence():
    model, batch = build("lgi", shapes=replace(SHAPES, clips=64), kernel=15).eval(), planted(1, clips=64)
    phrases = model.phrases(batch)[0]

    def local(clips):
        return model.local_context(replace(batch, clips=clips), phrases)

    assert moves(local, batch.clips, (0, 30)).flatten(0, 2).any(0).nonzero()[[0, -1], 0].tolist() == [16, 44]
    assert moves(lambda clips: model.global_context(local(clips), phrases), batch.clips, (0, 30)).any(2).all()
    phrases[0, 1].sum().backward()
    assert model.steps[0].weight.grad.any() and not model.steps[2].weight.grad.any()
    costs = [float(lgi.distinctness(torch.eye(3)[None, words])) for words in ([0, 0, 0], [0, 1, 2])]
    assert costs == pytest.approx([7.47, 1.47])


def test_qd_detr_reads_the_words_before_other_clips_and_matches_one_anchor():
    model, batch = build("qd-detr", layers=2).eval(), planted(1)
    clips, words = model.inputs(batch)
    assert moves(lambda own: model.read_query(own, words, batch.mask), clips, (0, 5)).any(2)[0].nonzero().tolist() == [
        [5]
    ]
    assert moves(lambda own: model.read_query(clips, own, batch.mask), words, (0, 1)).any(2).all()
    boxes = torch.rand(1, 10, 2)
    assert qd_detr.matched(boxes, torch.zeros(1, 10, 2), boxes[:, 7]).tolist() == [7]


@pytest.mark.parametrize("size", ["small", "published"])
def test_qd_detr_starts_with_no_loss_that_swamps_the_others_and_with_each_anchor_looking_nearby(size):
    model = build("qd-detr", size).eval()
    assert model(planted(8))["wrong_query"] < 1
    clips = torch.randn(1, 16, model.width, requires_grad=True)
    for anchor in (2, 7):
        _, classes = model.decode(clips)[0]
        [pull] = torch.autograd.grad(classes[0, anchor, 0], clips)
        looked_at = (pull[0].norm(dim=-1).argmax() + 1) / 16
        assert abs(looked_at - qd_detr.even_anchors()[anchor, 0]) < 0.15


@pytest.mark.slow
def test_dcm_intervenes_on_location_and_holds_it_apart_from_content():
    points = torch.randn(400, 2)
    assert float(dcm.distance_correlation(points, 3 * points + 1)) == pytest.approx(1, abs=1e-3)
    assert dcm.distance_correlation(points, torch.randn(400, 2)) < 0.25
    model, (content, location), sentence = build("dcm"), torch.randn(2, 1, 136, 64), torch.randn(1, 64)
    assert moves(lambda own: model.adjust(content, own, sentence), location, (0, 9)).any(2).all()
    assert moves(lambda own: model.adjust(own, location, sentence), content, (0, 9)).any(2)[0].nonzero().tolist() == [
        [9]
    ]
    batch = planted(32)
    before, after = model.losses(batch), taught(model, 80).losses(batch)
    assert after["location"] < before["location"] and after["independence"] < before["independence"]


def test_shuffling_moves_the_moment_as_one_block():
    first, last = torch.full((6000,), 3), torch.full((6000,), 7)
    sources, start = shuffling.moved(first, last, 16)
    assert (sources.sort(1).values == torch.arange(16)).all()
    assert (sources.gather(1, start[:, None] + torch.arange(5)) == torch.arange(3, 8)).all()
    assert (sources[~inside(start, start + 4, 16)].view(6000, -1).diff() > 0).all()
    assert start.bincount().tolist() == pytest.approx([500] * 12, abs=80)
    logits = torch.randn(6000, 16)
    assert float(
        shuffling.consistency(logits, logits.gather(1, sources), sources, inside(first, last, 16))
    ) == pytest.approx(0, abs=1e-6)


@pytest.mark.slow
def test_shuffling_still_matches_late_moments_after_training_on_early_ones(monkeypatch):
    late = planted(256, (8, 13))
    moments = inside(*clip_bounds(late.spans, 16), 16)

    def share_matched():
        model = taught(build("shuffling"), 400, (0, 5))
        _, _, match = model.encode(model.video(model.standard(late)), late)
        return float(moments.gather(1, match.argmax(1)).float().mean())

    def unmoved(first, last, clips):
        return torch.arange(clips).expand(len(first), -1), first

    shuffled = share_matched()
    # The control has the same losses and so trains the same head, but its copies leave the moment where it was.
    monkeypatch.setattr(shuffling, "moved", unmoved)
    control = share_matched()
    assert shuffled > 0.9 > control


@pytest.mark.parametrize(
    ("high", "low", "published"),
    [
        ([93.82, 87.08, 72.55, 35.06, 76.41], [84.40, 76.10, 60.75, 22.75, 66.66], 10.85),
        ([93.78, 89.43, 82.25, 49.63, 81.62], [93.26, 88.61, 80.23, 49.04, 80.36], 1.04),
    ],
)
def test_rc_gives_the_papers_own_figures(high, low, published):
    assert round(rc(*(dict(zip(RC_METRICS, scores, strict=True)) for scores in (high, low))), 2) == published
