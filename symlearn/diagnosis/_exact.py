"""Try the elements that act exactly: find each step's law, and the first step that has none."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ..groups._experiment import Experiment
from ..groups._laws import (
    MISSING,
    Evidence,
    Kind,
    Law,
    best_orthogonal,
    distance,
    error_of,
    multiplied,
    sketch,
)
from ..groups._spaces import numbers
from ._causes import CAUSES, explain
from ._tracing import Key, Step, Trace, Tracer

STEP_SIDE, OUTPUT_SIDE = 4, 64
"""How many positions along each axis are kept of an inner tensor, and of the model's output."""
LEAST_SIGNAL = 1e-4
"""In a tensor that depends less than this on the input, a fault would not show."""
FAINT = 1e-3
"""A tensor that is smaller than this is drowned by any usual bias."""
TRIES = 60
"""A layer may draw at random and seldom act on it, as stochastic depth does."""


class Fault(NamedTuple):
    """A step of the first run, and the module that is to blame. The rest is given once it is known.

    Attributes:
        elements: Those that the model fails.
        compared: The step's maps, as they should be after an element and as they are.
        evidence: That on each step, with the weights that showed the fault.
    """

    step: Step
    module: str
    cause: str | None = None
    elements: Sequence[Any] = ()
    compared: tuple[Tensor, Tensor] | None = None
    evidence: Mapping[Key, Evidence] = {}


class Examination:
    """The runs of a model with its present weights.

    Args:
        experiment: The model and its inputs.
        tracer: Makes its runs.
        last: The step at which the runs end, if they need not go further.
        inside: Whether each operation of that step's module is examined.
        amplify: Whether faint tensors are multiplied by a constant, which keeps any linear law.

    Attributes:
        trace: The run on ``x``.
        steps: The evidence on each of its steps.
        outputs: That on each output of the model, by path, if the runs went so far.
        breaks: For each element that the model fails, where the failure begins.
        fault: The earliest fault of any kind.
    """

    def __init__(
        self,
        experiment: Experiment,
        tracer: Tracer,
        last: Key | None = None,
        inside: bool = False,
        amplify: bool = False,
    ):
        self.experiment, self.tracer, self.last, self.inside = experiment, tracer, last, inside
        self.amplify, self.gains = amplify, dict[Key, float]()
        self.space, elements = experiment.space, experiment.space.generators
        self.digit = min(torch.finfo(experiment.precision).eps, 2e-3)  # the error of one rounding
        self.traces: dict[Any, list[Trace]] = defaultdict(list)
        self.sketches: dict[Any, list[dict[Key, Any]]] = defaultdict(list)

        self.outputs = experiment.measure(elements, (), self._run, OUTPUT_SIDE)
        self.trace = self.traces[None][0]
        moved = {g: self.sketches[g] for g in elements}
        self.steps = {
            key: experiment.evidence(key, self.sketches[None], moved) for key in self.trace.steps
        }
        self._measure_rounding()
        self.breaks = {g: fault for g in elements if (fault := self.earliest(*self._breaks(g)))}
        self.fault = self.earliest(*self._failures(), *self.breaks.values(), self._randomness())

    def earliest(self, *faults: Fault | None) -> Fault | None:
        """The fault whose step comes first in the run, or of equals the one given first."""
        order = {key: position for position, key in enumerate(self.trace.steps)}
        return min(
            filter(None, faults), key=lambda f: order.get(f.step.key, math.inf), default=None
        )

    def _run(self, x: Any, label: Any, change: Any = lambda step, values: values) -> Any:
        sketches = {}

        def observe(step: Step, values: Tensor) -> Tensor | None:
            changed = change(step, self._amplified(step, values))
            sketches[step.key] = sketch(changed, self.space, STEP_SIDE)
            return None if changed is values else changed

        trace = Trace(observe, self.last, self.inside, watch_random=not self.traces)
        output = self.tracer.run(x, trace)
        if trace.error is not None and label is None:
            trace.error.add_note(
                "diagnose also runs the model on noise, and with perturbed weights."
            )
            raise trace.error
        self.traces[label].append(trace)
        self.sketches[label].append(sketches)
        return output

    def _amplified(self, step: Step, values: Tensor) -> Tensor:
        """The first run chooses each gain. It is a power of 100, so similar steps get the same."""
        if self.amplify and step.is_float and step.parents and step.key not in self.gains:
            largest = float(values.abs().max())
            self.gains[step.key] = 100.0 ** int(-math.log(largest, 100)) if 0 < largest < 1 else 1
        return values * self.gains[step.key] if step.key in self.gains else values

    def _measure_rounding(self) -> None:
        """Run again with errors in the last digit of each step, and see how they grow."""

        def jitter(step: Step, values: Tensor) -> Tensor:
            if not step.is_float or step.key not in self.steps or not self.steps[step.key].signal:
                return values
            generator = torch.Generator().manual_seed(step.key[2] + len(step.owner))
            errors = torch.randn(values.shape[-2:], generator=generator, dtype=torch.float64)
            return numbers(values) * (1 + self.digit * errors).to(numbers(values))

        for x in self.experiment.inputs:
            self._run(x, "jitter", jitter)
        for key, evidence in self.steps.items():
            noise = distance(
                evidence.before, [run.get(key, MISSING) for run in self.sketches["jitter"]]
            )
            evidence.rounding = 3 * noise if noise < math.inf else 0
            if self.digit > 1e-4:  # the flat tolerance of half precision would hide faults
                evidence.tolerance = evidence.floor = self.digit
        for path in self.outputs.keys() & self.trace.results.keys():
            self.outputs[path].rounding = self.steps[self.trace.results[path].key].rounding

    def _find_laws(self, g: Any) -> None:
        lawless = defaultdict(list)
        for key, step in self.trace.steps.items():
            evidence, declared = self.steps[key], step.matrix(g)
            evidence.laws[g] = evidence.find_law(
                g, evidence.tolerance + evidence.rounding, declared
            )
            if not evidence.holds(g) and not _rearranges([evidence], g):
                lawless[step.owner].append(evidence)
        for together in lawless.values():
            _rearranges(together, g)

    def _reached(self, g: Any) -> dict[Step, float]:
        """The steps that a break reaches, each with the size of the error that it hands on.

        A break is repaired where a later tensor is suddenly exact again, as after averaging over
        the group. An error that is only diluted, or pooled away with the pixels, is not repaired.
        """
        gaps: dict[Step, float] = {}
        for key, step in self.trace.steps.items():
            evidence, law = self.steps[key], self.steps[key].laws[g]
            inherited = max(
                (gaps[parent] for parent in step.parents if parent in gaps), default=None
            )
            gap = evidence.size * min(max(law.error, self.digit), 1)
            if step.is_float and not evidence.is_exact(g):
                if inherited is not None or (step.parents and not evidence.holds(g)):
                    gaps[step] = gap
            elif inherited is not None:
                has_sites = not self.space.axes or self.space.has_sites(step.shape, law.layout)
                is_sudden = gap < evidence.coarsely * inherited
                if not (
                    step.is_float and has_sites and is_sudden and evidence.signal > LEAST_SIGNAL
                ):
                    gaps[step] = inherited
        return gaps

    def _breaks(self, g: Any) -> Iterator[Fault]:
        """For each output that fails under ``g``, where the failure begins."""
        self._find_laws(g)
        reached = self._reached(g)
        laws = {key: e.laws[g] for key, e in self.steps.items()}

        def is_suspect(step: Step) -> bool:
            # Padding at one side only rearranges a map, and orthogonal filters imitate a law.
            kind = laws[step.key].kind
            is_displaced = kind is Kind.REARRANGED and (
                self.space.looks_like_maps(step.shape) or step.misfit(self.space.axes)
            )
            is_imitation = kind is Kind.MATRIX and any(op.has_free_weights for op in step.filters)
            is_inexact = step in reached or not self.steps[step.key].is_exact(g)
            return bool(is_inexact or is_displaced or is_imitation)

        def is_unfit_as_output(step: Step) -> bool:
            law = laws[step.key]
            return law.kind is not Kind.UNCHANGED and not self.space.has_sites(
                step.shape, law.layout
            )

        for path, end in self.trace.results.items():
            output = self.outputs.get(path)
            fails = self.inside or (output is not None and not output.holds(g))
            if end in reached or (fails and is_suspect(end)):
                chain = self.trace.upstream([end], is_suspect)
                first = next((step for step in chain if step.key[1]), chain[0])  # an inner one
                yield Fault(first, first.owner)
            elif fails and output is not None:
                is_declared = output.laws[g].kind is Kind.DECLARED
                first = end if is_declared else self.trace.upstream([end], is_unfit_as_output)[0]
                yield Fault(first, first.owner, self.experiment.law_advice(end.shape, is_declared))

    def _failures(self) -> list[Fault]:
        """NaN in the output, an output of zeros, and exceptions on transformed inputs."""
        ends, steps = list(self.trace.results.values()), self.steps
        not_finite = [end for end in ends if not steps[end.key].is_finite]
        chain = self.trace.upstream(not_finite, lambda step: not steps[step.key].is_finite)
        faults = [Fault(step, step.owner, CAUSES["not finite"]) for step in chain]
        is_constant = self.outputs and not any(output.signal for output in self.outputs.values())
        if is_constant and not self.breaks:
            chain = self.trace.upstream(ends, lambda step: not steps[step.key].signal)
            faults += [Fault(s, s.owner, CAUSES["zeros"]) for s in chain if not steps[s.key].size]
        for trace in (t for g in self.space.generators for t in self.traces[g] if t.error):
            step = next(s for key, s in self.trace.steps.items() if key not in trace.steps)
            faults.append(Fault(step, trace.running[-1], CAUSES["error"].format(error=trace.error)))
        return faults

    def _randomness(self) -> Fault | None:
        """The first module that draws random numbers, if they change the output."""
        draw = None if self.inside else self.trace.first_draw
        # An output without signal hides randomness too, so what it is made from is watched.
        ends = self.trace.results.values()
        silent = filter(self._is_silent, self.trace.upstream(ends, self._is_silent))
        watched = [*ends, *(parent for step in silent for parent in step.parents)]
        for _ in range(TRIES if draw else 0):
            self._run(self.experiment.inputs[0], "again")
            again = self.sketches["again"].pop()
            for key, evidence in ((step.key, self.steps[step.key]) for step in watched):
                if (
                    draw
                    and distance(evidence.before, [again.get(key, MISSING)]) > evidence.tolerance
                ):
                    return Fault(*draw, CAUSES["random"])
        return None

    def _is_silent(self, step: Step) -> bool:
        """Whether a step depends too little on the input for a fault to show."""
        return self.steps[step.key].signal <= max(LEAST_SIGNAL, 2 * self.steps[step.key].error)

    def doubt(self) -> str | None:
        """Why the outputs do not prove the model equivariant, if they do not."""
        if any(output.error > output.tolerance for output in self.outputs.values()):
            return CAUSES["unstable"]

        # Whatever is computed from invariants is invariant, so it needs no signal.
        ends = self.trace.results.values()
        for step in (
            self.trace.upstream(ends, self._is_silent) if all(map(self._is_silent, ends)) else ()
        ):
            parents = [self.steps[parent.key] for parent in step.parents]
            if not parents or any(
                e.signal and (e.kind is not Kind.UNCHANGED or not e.laws) for e in parents
            ):
                return CAUSES["no signal"].format(module=step.owner or "the model")
        return None

    def explained(self, fault: Fault | None, remark: str = "") -> Fault | None:
        """One of its faults with all that a report says of it. The weights must be unchanged."""
        return fault and fault._replace(
            cause=f"{self._cause(fault)} {remark}".strip(),
            elements=list(self.breaks),
            compared=None if self.amplify else self._compared(fault.step),
            evidence=self.steps,
        )

    def _cause(self, fault: Fault) -> str:
        """The cause of a fault. For a break it takes a closer look at the step's operations."""
        failing = [g for g, found in self.breaks.items() if found.step is fault.step]
        after = self.steps[fault.step.key].after
        if fault.cause or any(each is MISSING for g in failing for each in after[g]):
            return fault.cause or CAUSES["other path"]
        closer, step = self, fault.step
        if len(step.operations) > 1:
            closer = Examination(self.experiment, self.tracer, step.key, True, self.amplify)
            step = closer.breaks.get(failing[0], fault).step
        inputs = {closer.steps[parent.key].kind for parent in step.parents}
        is_offset = _is_offset(closer.steps[step.key], failing[0])
        module = self.tracer.modules[fault.module]
        return explain(self.experiment, module, step, failing, inputs, is_offset)

    def _compared(self, step: Step) -> tuple[Tensor, Tensor] | None:
        """A step's maps for the first image, as they should be after an element and as they are."""
        g = next((g for g, found in self.breaks.items() if found.step is step), None)
        if g is None or not self.space.looks_like_maps(step.shape):
            return None
        x, views = self.experiment.inputs[0], []

        def keep(other: Step, values: Tensor) -> None:
            if other.key == step.key:
                first = values[:1] if values.ndim > self.space.axes + 1 else values
                views.append(self.space.views(first)["maps"].to("cpu", torch.float32, copy=True))

        for given in (x, self.space.on_input(g, x)):
            self.tracer.run(given, Trace(keep, step.key))
        wanted, got = self.space.move(g, views[0]), views[-1]
        has_fields = any(self.steps[parent.key].kind is not Kind.SCALARS for parent in step.parents)
        law = self.steps[step.key].find_law(g, reach=math.inf if has_fields else 0)
        if law.layout == "maps" and law.kind is not Kind.SCALARS:
            wanted = multiplied(law.matrix, wanted.movedim(1, -1)).movedim(-1, 1)
        return (wanted, got) if wanted.shape == got.shape else None


def _rearranges(tensors: Sequence[Evidence], g: Any) -> bool:
    """If these tensors together hold the same values after ``g``, note that as their law.

    That is so for a flattened map or for tokens, and for all calls of a network that is run on each
    transformed copy of an image. Unrelated values change a sum of n of them by ``1 / sqrt(n)``.
    """
    before: Any = sum(
        torch.stack([each.sums for each in (t.before[0], t.before[-1])]) for t in tensors
    )
    after = sum(torch.stack([each.sums for each in t.after[g]]) for t in tensors)
    count = sum(tensor.before[0].shape.numel() for tensor in tensors)
    error = float(((after - before) / before).nan_to_num(0).abs().max()) * math.sqrt(count)
    for tensor in tensors:
        allowed = max(min(tensor.laws[g].error, tensor.signal) / 100, tensor.rounding)
        if error < allowed and tensor.signal > LEAST_SIGNAL:
            tensor.laws[g] = Law(Kind.REARRANGED, error=0)
    return tensors[0].holds(g)


def _is_offset(evidence: Evidence, g: Any) -> bool:
    """Whether the difference between the two inputs follows a law. A constant cancels in it."""
    for pairs in evidence.tables(g).values():
        (before, after), (other_before, other_after) = pairs[0], pairs[-1]
        if before.shape == other_before.shape:
            changes = before - other_before, after - other_after
            if error_of([changes], best_orthogonal(*changes)) < 0.001 and len(before) > 1:
                return True
    return False
