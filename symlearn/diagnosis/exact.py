"""Try the elements that keep the grid: find each step's law, and the first step that has none."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from ..groups import Element, act_on_image
from ..groups.laws import Kind, Law, as_maps, find_law
from ..groups.nested import numbers
from .operations import is_ordinary_convolution
from .subject import Subject
from .tracing import Focus, Key, Step, Trace

TOLERANCES = {torch.float16: 3e-2, torch.bfloat16: 1e-1}
USUAL_TOLERANCE = 1e-3


@dataclass
class Evidence:
    """A step of the first run, with its values for each input, before and after each element."""

    step: Step
    before: Tensor
    after: dict[Element, Tensor]
    scale: float
    law: Law
    is_off_centre: bool = False

    @property
    def gap(self) -> float:
        """The root mean square of the law's error, in the step's own units."""
        return min(self.law.error, 1) * self.scale / math.sqrt(self.before.numel())

    @property
    def is_broken(self) -> bool:
        """Whether it follows no law, or follows one about another point than the centre."""
        return self.law.kind is Kind.NONE or self.is_off_centre


@dataclass
class Findings:
    """``faults`` gives, for each step that a fault reaches, the step where that fault began."""

    trace: Trace
    evidence: dict[Key, Evidence] = field(default_factory=dict)
    faults: dict[Key, Key] = field(default_factory=dict)
    first_fault: Key | None = None
    failed_run: Trace | None = None


def tolerance_of(step: Step) -> float:
    """The error that rounding may cause."""
    return TOLERANCES.get(step.value.dtype, USUAL_TOLERANCE)


def spread(values: Tensor) -> float:
    """The length of the part of a step's values that differs between the two inputs."""
    return float((values[0] - values[1]).norm()) / math.sqrt(2)


def examine(
    subject: Subject, elements: Sequence[Element], focus: Focus | None, only_near_focus: bool
) -> Findings:
    """Run the model on each input and on its moved copies, and compare step by step.

    With ``only_near_focus``, just the last step, its inner steps and their parents are compared.
    """
    plain = [subject.run(x, focus) for x in subject.inputs]
    moved = {g: [subject.run(subject.move(g, x), focus) for x in subject.inputs] for g in elements}
    findings = Findings(plain[0])
    all_runs = [*plain, *(run for runs in moved.values() for run in runs)]
    findings.failed_run = next((run for run in all_runs if run.error is not None), None)

    if focus is not None and only_near_focus:
        steps = findings.trace.steps
        near = {key for key in steps if key == focus.last or key.is_inner}
        near |= {parent.key for key in near for parent in steps[key].parents}
        findings.trace.steps = {key: step for key, step in steps.items() if key in near}

    sizes: dict[Key, float] = {}
    for key, step in findings.trace.steps.items():
        before = _stacked(plain, key)
        found = {g: _stacked(runs, key) for g, runs in moved.items()}
        after = {g: values for g, values in found.items() if values is not None}
        if before is None or len(after) < len(found):
            continue  # some run took another path

        # A step that is zero but for rounding is measured against what it was made from.
        size = float(before.norm()) / math.sqrt(before.numel())
        parent_size = max((sizes.get(parent.key, 0) for parent in step.parents), default=0)
        is_rounding = size < 1e-5 * parent_size and not step.uses_weights
        sizes[key] = parent_size if is_rounding else size
        length = sizes[key] * math.sqrt(before.numel())
        scale = max(spread(before), 0.01 * length, 1e-30)

        dimensions = subject.inputs[0].ndim
        any_matrix = _is_fixed_mixture(step, findings)
        law = find_law(before, after, dimensions, scale, tolerance_of(step), any_matrix)
        if law.kind is Kind.MATRIX and is_ordinary_convolution(step.operations):
            law = Law(Kind.NONE, math.inf)  # orthogonal first weights only look like a law
        findings.evidence[key] = Evidence(step, before, after, scale, law)

    _find_rearrangements(findings)
    _follow_faults(findings)
    return findings


def _stacked(runs: list[Trace], key: Key) -> Tensor | None:
    """A step's values in all these runs. The runs let go of them, to save memory."""
    steps = [run.steps[key] for run in runs if key in run.steps]
    if len(steps) < len(runs) or len({step.value.shape for step in steps}) > 1:
        return None
    stacked = torch.stack([numbers(step.value) for step in steps])
    for step in steps:
        step.value = step.value.new_empty(()).expand(step.value.shape)
    return stacked


def _is_fixed_mixture(step: Step, findings: Findings) -> bool:
    """Whether a step may be a sound one in another basis, and so follow a skewed matrix."""
    if step.uses_weights or any(operation.is_filter for operation in step.operations):
        return False
    parents = [findings.evidence.get(parent.key) for parent in step.parents]
    return len(parents) == 1 and parents[0] is not None and not parents[0].is_broken


def _find_rearrangements(findings: Findings) -> None:
    """Excuse the steps that hold the same values as before, in other places.

    That is so for a flattened map or a list of tokens. It is so, over all its calls together, for
    an ordinary network that is run on each turned copy of a picture.
    """
    alone = [[evidence] for evidence in findings.evidence.values()]
    together = [
        [findings.evidence[step.key] for step in steps if step.key in findings.evidence]
        for steps in findings.trace.passed.values()
        if len(steps) > 1
    ]
    for group in [*together, *alone]:
        lawless = [evidence for evidence in group if evidence.law.kind is Kind.NONE]
        if not lawless:
            continue
        error = max(
            rearrangement_error([e.before for e in group], [e.after[g] for e in group])
            for g in group[0].after
        ) / math.hypot(*(evidence.scale for evidence in group))
        if error <= tolerance_of(group[0].step) / 10:
            for evidence in lawless:
                evidence.is_off_centre = _is_shifted(evidence)
                if not evidence.is_off_centre:
                    evidence.law = Law(Kind.REARRANGED, error)


def rearrangement_error(before: Iterable[Tensor], after: Iterable[Tensor]) -> float:
    """The distance between two collections of values, whatever their order and their signs."""
    old, new = (torch.cat([x.flatten() for x in xs]).abs().cpu() for xs in (before, after))
    if len(old) != len(new) or not abs(old.sum() - new.sum()) <= 1e-3 * old.sum():
        return math.inf
    return float(np.linalg.norm(np.sort(old.numpy()) - np.sort(new.numpy())))


def _is_shifted(evidence: Evidence) -> bool:
    """Whether the pixels move as they should, but for a shift, as after padding on one side."""
    if evidence.before.ndim < 5 or evidence.before.shape[-1] == 1:
        return False
    for g, after in evidence.after.items():
        wanted = act_on_image(g, as_maps(evidence.before).square().sum(dim=1))
        got = as_maps(after).square().sum(dim=1)
        if got.shape != wanted.shape:
            continue
        got, wanted = got.cpu().double(), wanted.cpu().double()
        spectrum = torch.fft.fft2(got) * torch.fft.fft2(wanted).conj()
        overlap = torch.fft.ifft2(spectrum).real.sum(dim=0)
        down, right = divmod(int(overlap.argmax()), overlap.shape[1])
        gap = (wanted.roll((down, right), dims=(1, 2)) - got).norm()
        if gap < 0.01 * (wanted - got).norm():
            return True
    return False


def _follow_faults(findings: Findings) -> None:
    """Follow each break downstream, and keep the first that reaches the model's output.

    A break is mended where a later map suddenly follows a law again, as after averaging over the
    group. An error that is only diluted, or pooled away with the pixels, is not mended.
    """
    order = {key: place for place, key in enumerate(findings.trace.steps)}
    faults = findings.faults
    gaps: dict[Key, float] = {}  # the typical size of the error that a step hands on
    for key, step in findings.trace.steps.items():
        evidence = findings.evidence.get(key)
        reached_by = [parent.key for parent in step.parents if parent.key in faults]
        origins = [faults[parent] for parent in reached_by]
        gap = max((gaps[parent] for parent in reached_by), default=0)
        if evidence is None or evidence.is_broken:
            origins.append(key)
            gap = evidence.gap if evidence else math.inf
        elif origins and _is_sound_map(evidence):
            is_exact = evidence.law.error < tolerance_of(step) / 10
            if is_exact and evidence.gap < gap * tolerance_of(step):
                continue
            gap = evidence.gap
        if origins:
            faults[key], gaps[key] = min(origins, key=order.__getitem__), gap

    for step in findings.trace.results:
        if step.key not in faults and step.value.ndim > 3 and _is_rearranged(step, findings):
            faults[step.key] = _first_rearranged(step, findings).key  # an output map must not be
    reaching = [faults[step.key] for step in findings.trace.results if step.key in faults]
    findings.first_fault = min(reaching, key=order.__getitem__, default=None)


def _is_sound_map(evidence: Evidence) -> bool:
    law = evidence.law
    if law.kind is Kind.REARRANGED or spread(evidence.before) == 0:
        return False
    if law.layout is None:
        return evidence.before.ndim > 4 and evidence.before.shape[-1] > 1
    return law.layout(evidence.before[:1])[0, 0].numel() > 1


def _is_rearranged(step: Step, findings: Findings) -> bool:
    evidence = findings.evidence.get(step.key)
    return evidence is not None and evidence.law.kind is Kind.REARRANGED


def _first_rearranged(step: Step, findings: Findings) -> Step:
    while earlier := [parent for parent in step.parents if _is_rearranged(parent, findings)]:
        step = earlier[0]
    return step
