import math

import pytest
import torch
import torch.nn.functional as F

from symlearn import Axis
from symlearn.exercises import EXERCISES, check, hint, solution
from symlearn.groups import act_on_image, cyclic, regular, sample


def model(name):
    return EXERCISES[name].solution


def without_clearing(loss_of, optimizer):
    (loss := loss_of()).backward()
    optimizer.step()
    return loss.item()


def half_ring(image, radius, rays):
    angles = torch.arange(rays) * math.pi / rays
    points = radius * torch.stack([angles.sin(), angles.cos()], dim=-1)
    return sample(image[None, None], points[None, None])[0, 0, 0]


# A mistake that a reader might make, and a part of the message that should help.
WRONG = {
    "compose": (lambda g, h, n: ((g[0] + h[0]) % n, g[1] ^ h[1]), "flip reverses"),
    "stabilizer": (lambda x, group: model("stabilizer")(x, cyclic(4)), "flips too"),
    "symmetrize": (lambda x, group: sum(act_on_image(g, x) for g in group), "come back as it is"),
    "regular_matrix": (lambda group, g: regular(group)(g).T, "should move channel"),
    "turn_vector_field": (lambda field: field.rot90(1, (1, 2)), "point the wrong way"),
    "fibre_frequencies": (lambda fibre: torch.fft.rfft(fibre).real, "lengths only"),
    "lift_c4": (lambda x, kernel: model("lift_c4")(x, kernel)[[0, 3, 2, 1]], "to channel k + 1"),
    "add_bias": (lambda fields, numbers: fields + numbers[..., None, None], "share a bias"),
    "invariant_scores": (lambda fields: fields.mean((3, 4))[..., 0], "pool the group"),
    "project_kernel": (lambda k, group, rho: model("symmetrize")(k, group), "by rho too"),
    "null_space": (lambda matrix: torch.linalg.svd(matrix)[2][-1:], "2 are needed"),
    "steer": (lambda c, s, k, angle: model("steer")(c, s, 1, angle), "times as fast"),
    "halve": (lambda x: x[..., ::2, ::2], "off-centre"),
    "pad_to_multiple": (lambda x, m: F.pad(x, (0, -x.shape[3] % m)), "in the middle"),
    "turn_back": (lambda fields, g: act_on_image(g.inverse(), fields), "not the channels"),
    "axis_ends": (lambda x, y, n, a: model("axis_ends")(x, y, n, math.pi / 2 - a), "vertical"),
    "nearest_anchor": (lambda d, n: (k := round(d * n / 180), d - k * 180 / n), "wrap round"),
    "midpoint_loss": (lambda x, t, gamma: gamma * model("midpoint_loss")(x, t, 1), "true cells"),
    "mirror_element": (lambda group, d: model("mirror_element")(group, 2 * d), "moves the line"),
    "mirror_score": (lambda fibre, *_: F.cosine_similarity(fibre, fibre, 0), "negates"),
    "row_matching": (lambda x, _, d: F.cosine_similarity(x[:, : -2 * d], x[:, 2 * d :], 0), "by b"),
    "turn_score": (lambda x, g: (x * act_on_image(g, x)).sum() / x.square().sum(), "fibres too"),
    "ring_samples": (half_ring, "once round"),
    "fold_from_energy": (lambda energy: 1 + int(energy[1:].argmax()), "divide them all"),
    "flip_labels": (lambda axes, width: model("flip_labels")(axes, width + 1), "column 9"),
    "turn_labels": (lambda axes: -model("turn_labels")(axes), "clockwise"),
    "train_step": (without_clearing, "first gradient"),
    "end_distance": (lambda a, b: sum(x**2 for x in map(math.dist, a.ends, b.ends)), "swapped"),
    "average_precision": (lambda h, _: model("average_precision")(h, sum(h)), "never found"),
    "mask_f1": (lambda found, true: (found == true).float().mean(), "Empty pixels"),
    "uncrop": (lambda a, x, y: Axis(a.x1 + x, a.y1 + y, a.x2 + x, a.y2 + y), "score is lost"),
    "choose_threshold": (lambda scores, n: sorted(scores)[-1 - n], "equal to it passes"),
    "label_entry": (lambda *a: model("label_entry")(*a) | {"centers": []}, "no centres"),
    "set_summary": (lambda x, layer: layer(x)[0], "shuffling"),
    "farthest_indices": (
        lambda x, n: (x - x[0]).norm(dim=1).argsort()[[0, *range(-1, -n, -1)]],
        "all the",
    ),
    "fit_normal": (lambda x: torch.linalg.svd(x)[2][0], "least"),
    "mirror_points": (lambda x, n, d: x - 2 * (x @ n + d)[:, None] * n, "length 1"),
    "mean_distance": (lambda images, x: torch.cdist(images, x).amin(dim=0).mean(), "each image"),
    "alikeness": (lambda m: (m @ m.T - torch.eye(3)).square().sum(), "length 1"),
    "bisector": (
        lambda a, b: (model("bisector")(a, b)[0], -model("bisector")(a, b)[1]),
        "midpoint",
    ),
    "plane_gap": (lambda a, b: (a - b).square().sum(), "one plane"),
    "missing_images": (lambda x, images, gap: images[torch.cdist(images, x).amin(1) <= gap], "far"),
    "lift_pixels": (
        lambda z, f, cx, cy: model("lift_pixels")(z.T, f, cx, cy).transpose(0, 1),
        "column",
    ),
    "mean_direction": (lambda votes: F.normalize(votes.mean(dim=0), dim=0), "cancel"),
    "free_share": (lambda z, seen, margin: ((z - seen).abs() > margin).float().mean(), "hidden"),
}


def verdict(name, function):
    def answer(*arguments):
        return function(*arguments)

    answer.__name__ = name
    return check(answer)


def zeroed(value):
    if isinstance(value, list | tuple):
        return [0] * len(value)
    return 0 * value if isinstance(value, torch.Tensor) else 0


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes_and_a_blank_zeros_and_a_likely_mistake_do_not(name):
    assert repr(check(model(name))) == f"✓ {name}: correct."
    blank = verdict(name, lambda *_: None)
    assert not blank and "not solved yet" in blank.message
    assert not verdict(name, lambda *arguments: zeroed(model(name)(*arguments)))
    mistake, help_given = WRONG[name]
    wrong = verdict(name, mistake)
    assert not wrong and help_given in wrong.message


def test_an_error_in_an_answer_is_reported_and_not_raised():
    assert "ZeroDivisionError" in verdict("halve", lambda x: 1 / 0).message


def test_checking_leaves_the_random_seed_alone():
    state = torch.get_rng_state()
    check(model("halve"))
    assert torch.equal(state, torch.get_rng_state())


def test_hints_and_solutions_are_printed(capsys):
    hint("halve"), solution(model("halve"))
    printed = capsys.readouterr().out
    assert "in the middle" in printed and "def halve(" in printed
    with pytest.raises(ValueError, match="no exercise 'halved'"):
        hint("halved")
