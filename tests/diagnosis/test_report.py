"""What a report says and shows, and that making one leaves no trace."""

import base64
import io
import random
import re

import numpy as np
import pytest
import torch
from PIL import Image
from torch import nn

from symlearn import diagnose
from symlearn.backbone import GroupPool, LiftingConv, field_type
from symlearn.backbone.steerable import enn
from symlearn.groups import cyclic, dihedral

D4 = dihedral(4)


class Gradient(nn.Module):
    def forward(self, x):
        return torch.cat(torch.gradient(x, dim=(2, 3)), dim=1)


class Diary(nn.Module):
    """It changes itself in every way that it can."""

    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(1))
        self.register_buffer("count", torch.zeros(1))
        self.seen = []

    def forward(self, x):
        self.count += 1
        self.weight.data.clamp_(max=0.5)
        self.seen.append(random.random() + np.random.rand())
        self.last = x
        return x.mul_(self.weight)


def test_the_rows_say_how_each_output_transforms():
    layers = [LiftingConv(D4, 1, 2), GroupPool(), Gradient(), nn.ReLU()]
    report = diagnose(nn.Sequential(*layers), torch.randn(1, 1, 9, 9), D4)
    assert [(row.name, row.transforms, row.ok) for row in report.rows] == [
        ("0", "by a permutation", True),
        ("1", "as scalars", True),
        ("2", "by a matrix", True),
        ("3", "by no law", False),
        ("", "by no law", False),
    ]
    assert report.rows[0].shape == (1, 2, 8, 9, 9) and report.rows[0].layer == "LiftingConv"
    assert report.rows[2].error < 1e-5 < 0.1 < report.rows[3].error
    assert not report
    assert re.search(r"4 +3 +ReLU +1 x 4 x 9 x 9 +by no law .* <- first fault", str(report))

    pooled = diagnose(nn.AdaptiveAvgPool2d(1), torch.randn(1, 3, 9, 9), D4)
    assert pooled and pooled.rows[0].transforms == "unchanged"


def test_it_says_whether_the_present_weights_hide_the_fault():
    model = nn.Sequential(LiftingConv(D4, 1, 2), nn.Flatten(1, 2), nn.BatchNorm2d(16)).eval()
    x = torch.randn(1, 1, 8, 8)
    assert "hide" in diagnose(model, x, D4).cause
    nn.init.normal_(model[2].bias)
    assert "hide" not in diagnose(model, x, D4).cause
    quarter_turns = LiftingConv(cyclic(4), 1, 2, 5)
    assert "hide" not in diagnose(quarter_turns, torch.randn(1, 1, 24, 24), cyclic(8)).cause


def test_it_says_where_a_rotation_could_not_be_judged():
    model = LiftingConv(cyclic(8), 1, 2)
    assert "in 1 of 1 rows" in str(diagnose(model, torch.randn(1, 1, 5, 5), cyclic(8)))
    report = diagnose(model, torch.randn(1, 1, 24, 24), cyclic(8))
    assert "judged" not in str(report)
    assert (
        report.interpolated == "rotation by 45°" and 0.01 < report.rows[0].interpolated_error < 0.5
    )


def test_a_fault_in_the_first_layer_ends_the_search():
    model, runs = nn.Sequential(nn.Conv2d(1, 4, 3), nn.BatchNorm2d(4)).eval(), []
    model.register_forward_pre_hook(lambda *_: runs.append(1))
    assert diagnose(model, torch.randn(1, 1, 16, 16), D4).first_fault == "0"
    under_d4 = len(runs)
    report = diagnose(model, torch.randn(1, 1, 16, 16), dihedral(8))
    assert report.first_fault == "0" and report.interpolated is None
    assert len(runs) == 2 * under_d4


@pytest.mark.parametrize("training", [False, True])
def test_the_model_the_input_and_the_random_numbers_stay_as_they_were(training):
    scalars, fields = field_type(D4, 1, scalar=True), field_type(D4, 1)
    typed = enn.SequentialModule(enn.R2Conv(scalars, fields, 3), enn.InnerBatchNorm(fields))
    plain = nn.Sequential(Diary(), nn.BatchNorm2d(1, affine=False), nn.Dropout())
    for model in (typed.train(training), plain.train(training)):
        x = torch.randn(2, 1, 12, 12)
        for weight in model.parameters():
            weight.grad = torch.ones_like(weight)

        def everything(model=model, x=x):
            state = model.state_dict(keep_vars=True)
            return (
                {name: (id(v), v.data_ptr(), v._version, v.tolist()) for name, v in state.items()},
                [weight.grad.tolist() for weight in model.parameters()],
                [(m.training, sorted(vars(m)), len(m._forward_hooks)) for m in model.modules()],
                (x.tolist(), list(plain[0].seen), torch.is_grad_enabled()),
                (torch.get_rng_state().tolist(), random.getstate(), np.random.get_state()[2]),
            )

        before = everything()
        diagnose(model, x, dihedral(8))
        assert everything() == before


@pytest.mark.parametrize("dtype", [torch.float64, torch.bfloat16])
def test_other_precisions(dtype):
    model = nn.Sequential(LiftingConv(D4, 1, 2), nn.ReLU(), GroupPool(), nn.MaxPool2d(2)).to(dtype)
    with torch.inference_mode():
        assert diagnose(model, torch.randn(1, 1, 12, 12, dtype=dtype), D4).ok
    assert diagnose(model, torch.randn(9, 1, 13, 13, dtype=dtype), D4).first_fault == "3"


@pytest.mark.parametrize("x", [torch.zeros(1, 1, 8, 8), torch.ones(1, 8, 8), torch.eye(8)[None]])
def test_a_blank_or_symmetric_input_hides_nothing(x):
    assert diagnose(nn.Conv2d(1, 1, 3), x, D4).first_fault == ""
    assert diagnose(nn.AvgPool2d(2), x, D4).ok


def test_the_notebook_view_has_a_picture_and_keeps_names_as_text():
    model = nn.Sequential()
    model.add_module("<script>$x^$", nn.MaxPool2d(2))
    page = diagnose(model, torch.randn(1, 1, 9, 9), D4)._repr_html_()
    assert "<script>" not in page and page.count("&lt;script&gt;") == 2
    sound_page = diagnose(model, torch.randn(1, 1, 8, 8), D4)._repr_html_()

    def height(html):
        png = base64.b64decode(re.search(r"base64,([^\"]+)", html)[1])
        return Image.open(io.BytesIO(png)).height

    assert height(page) > height(sound_page)  # by the picture of the difference


@pytest.mark.parametrize(
    ("model", "x", "group", "advice"),
    [
        (torch.relu, torch.ones(1, 1, 4, 4), D4, "pass an nn.Module"),
        (nn.ReLU(), np.ones((1, 1, 4, 4)), D4, "pass a torch tensor"),
        (nn.ReLU(), torch.full((1, 1, 4, 4), torch.nan), D4, "pass finite"),
        (nn.ReLU(), torch.ones(1, 1, 4, 4), "D4", "not a group"),
        (nn.ReLU(), torch.ones(1, 1, 4, 4), cyclic(1), "nothing else to try"),
        (nn.LazyConv2d(1, 1), torch.ones(1, 1, 4, 4), D4, r"call model\(x\) first"),
        (nn.Conv2d(3, 1, 1), torch.ones(1, 1, 4, 4), D4, "to have 3 channels"),
    ],
)
def test_a_wrong_call_is_met_with_what_to_pass(model, x, group, advice):
    with pytest.raises((TypeError, ValueError, RuntimeError), match=advice):
        diagnose(model, x, group)
