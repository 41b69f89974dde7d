"""Try a rotation that does not keep the grid, and tell a fault from the error of interpolation.

That error grows from layer to layer until it hides everything. So each step is judged alone: as
the model runs, every map is replaced by smooth waves, or by those waves transformed exactly as the
map should be. The step after it then shows its own error only.

Most steps treat all directions alike: a bias, a norm, a nonlinearity, a pooling. For those it is
enough to transform the channels and leave the pixels in place, which is exact. Only a step with
directional filters needs the pixels rotated, and is allowed an error.
"""

import math
from dataclasses import replace
from typing import Any

import torch

from ..groups import Element, Group, _laws, standard
from ..groups._experiment import waves
from ..groups._inputs import bare, leaves
from ..groups._laws import IDENTITY, Kind, Matrix, Table, error_of, kind_of, multiplied, table
from ..groups._typed import holds_scalars
from ._causes import explain
from ._exact import Examination, Fault
from ._tracing import Key, Step, Trace

SHIFT_TOLERANCE, FILTER_TOLERANCE, ROUND_TOLERANCE = 0.95, 0.55, 0.3
"""The error allowed to filters whose channels shift as those of regular fields do, to any other
directional filters, and to those that a rotation by 90° leaves unchanged, which should be round.
Unrelated filters err by about 1.4."""
SMALLEST_MAP = 8
"""On a smaller map, a rotated filter cannot be judged."""


class RotationTest:
    """Five runs of a model for the element ``g``, as far as the step ``last``.

    Attributes:
        matrices: How the channels of each map transform.
        slack: How far each of those may be off. It is infinite if the matrix is not known.
        errors: Each step's own error, if it could be judged.
        is_complete: Whether every filter could be judged, or is known to be equivariant.
        fault: The first broken step that the output depends on.
    """

    def __init__(self, exact: Examination, g: Element, last: Key | None):
        self.exact = exact
        self.g = g
        self.last = last
        self.space = exact.space
        self.matrices: dict[Key, Matrix] = {}
        self.slack: dict[Key, float] = {}
        self.errors: dict[Key, float] = {}
        self.broken: set[Key] = set()
        self.wanted: dict[Key, Table] = {}  # what each output without pixels must become
        self.is_complete = True
        self.has_rotation = any(not h.flip for h in self.space.generators)

        is_square = self.space.shape[-1] == self.space.shape[-2]
        self.swapped, _ = self._run(Element(4, 1) if is_square else Element(4, 0, flip=True))
        self.blank, _ = self._run(g**0, gain=0)
        self.plain, output = self._run(g**0)
        for path, leaf in (leaves(output) | exact.experiment.declared(g, output)).items():
            if (end := exact.trace.results.get(path)) and not self._is_map(end):
                self.wanted[end.key] = table(bare(leaf).cpu().reshape(1, -1))
        self._run(g, is_judged=True)
        self._run(g**0, is_judged=True)

        used = exact.trace.upstream(exact.trace.results.values(), lambda step: True)
        faults = (Fault(s, s.owner, self._cause(s), [g]) for s in used if s.key in self.broken)
        self.fault = next(faults, None)

    def _run(self, pixels: Element, is_judged: bool = False, gain: float = 1) -> tuple[Any, Any]:
        """Run on waves whose pixels are transformed, and if they are judged their channels too.

        Returns samples of each map, the length of each other tensor, and the model's output.
        """
        tables: dict[Key, Table] = {}

        def observe(step: Step, values: torch.Tensor) -> torch.Tensor | None:
            if not step.is_float or step.key not in self.exact.steps:
                return None
            maps = self.space.views(values)["maps"] if self._is_map(step) else None
            got = values.float().norm().view(1, 1).cpu() if maps is None else _sampled(maps, pixels)
            tables[step.key] = got.double()
            if is_judged:
                self._judge(step, got.double(), values, is_rotated=pixels == self.g)
            if maps is None:
                return None
            matrix = self.matrices.get(step.key, IDENTITY) if is_judged else IDENTITY
            size = gain * (self.exact.steps[step.key].size or 1)
            return waves(maps.shape, pixels, size * matrix, seed=len(tables)).view(values.shape)

        x = self.exact.experiment.smooth_input(fade=False)
        given = self.space.on_input(self.g, x) if is_judged else x
        return tables, self.exact.tracer.run(given, Trace(observe, self.last))

    def _is_map(self, step: Step) -> bool:
        """Whether its pixels are in the last two dimensions, as far as the exact elements tell."""
        layouts = {law.layout for law in self.exact.steps[step.key].laws.values()}
        return layouts <= {"maps"} and self.space.looks_like_maps(step.shape)

    def _judge(self, step: Step, got: Table, values: torch.Tensor, is_rotated: bool) -> None:
        """Choose a step's matrix, and judge it in the one of the two runs that suits it."""
        key, evidence = step.key, self.exact.steps[step.key]
        plain, swapped = self.plain.get(key, got[:0]), self.swapped.get(key, got[:0])
        is_comparable = plain.shape == swapped.shape == got.shape and (plain + got).isfinite().all()
        if not is_comparable or evidence.kind in (Kind.NONE, Kind.REARRANGED):
            self.slack[key] = math.inf
            self.is_complete &= not step.filters
            return

        slack = max((self.slack.get(parent.key, 0) for parent in step.parents), default=0)
        is_declared = step.matrix(self.g) is not None
        is_directional = bool(step.parents) and error_of([(plain, swapped)]) > evidence.coarsely
        needs_rotation = is_directional or (bool(step.filters) and not is_declared)
        is_its_run = is_rotated == needs_rotation
        if not (is_rotated or is_its_run):
            return
        self.matrices[key], error, doubt = self._fit(step, got, is_rotated)
        self.slack[key] = 0 if is_declared else slack + (doubt if is_its_run else 0)
        if is_rotated and needs_rotation:
            is_broken = self._is_bad_filter(step, error, slack, is_directional)
        elif is_its_run and step.parents and slack < math.inf:
            entries = table(values.cpu().reshape(1, -1)) if key in self.wanted else None
            self.errors[key] = error if entries is None else error_of([(self.wanted[key], entries)])
            is_broken = self.errors[key] > evidence.coarsely + 2 * slack
        else:
            is_broken = False
        is_lopsided = is_directional or (
            len(step.shape) >= self.space.rank and not self._is_map(step)
        )
        if is_broken or (not self.has_rotation and is_lopsided and step.misfit(2)):
            self.broken.add(key)

    def _is_bad_filter(self, step: Step, error: float, slack: float, is_directional: bool) -> bool:
        """Judge a step that reads several pixels, as far as that can be done."""
        key = step.key
        matrix = self.matrices[step.key]
        is_map = self._is_map(step)
        is_declared = step.matrix(self.g) is not None
        is_shift = self.kind(step) is Kind.PERMUTATION and self._repeats(key, matrix) < 0.01
        sides = [min(each.shape[-2:]) for each in (step, *step.parents) if self._is_map(each)]
        if is_map and min(sides) >= SMALLEST_MAP and slack < math.inf:
            self.errors[key] = error
        elif not (is_map and (is_declared or (is_shift and self.has_rotation))):
            self.slack[key] = math.inf
            self.is_complete &= is_declared or not step.filters

        # All the error of a convolution that was built for g is caused by the grid.
        module = self.exact.tracer.modules[step.owner]
        group = getattr(module, "group", None)
        is_built_for_g = is_shift and isinstance(group, Group) and self.g in group
        is_steerable = is_built_for_g or (is_declared and hasattr(module, "basisexpansion"))
        tolerance = SHIFT_TOLERANCE if is_shift else FILTER_TOLERANCE
        allowed = slack + (tolerance if is_directional else ROUND_TOLERANCE)
        has_other_group = step.field_type and not (is_declared or holds_scalars(step.field_type))
        bias = self.blank.get(key, self.plain[key])
        has_uneven_bias = not self.slack[key] and error_of([(bias, bias)], matrix) > 0.1
        reads_flat_pixels = not is_map and not step.filters and slack < math.inf
        return bool(
            (not is_steerable and self.errors.get(key, 0) > allowed)
            or (is_map and is_directional and any(op.has_free_weights for op in step.filters))
            or (step.filters and has_other_group)
            or (not self.has_rotation and (has_uneven_bias or reads_flat_pixels))
        )

    def _fit(self, step: Step, got: Table, is_rotated: bool) -> tuple[Matrix, float, float]:
        """The best known matrix or a better fitted one, its error, and how far it may be off."""
        key = step.key
        plain = self.plain[step.key]
        declared = step.matrix(self.g)
        if not self._is_map(step):
            return IDENTITY, error_of([(plain, got)]), 0
        before = plain - plain.mean(dim=0)
        scale = max(before.norm(), plain.norm() / 100, 1e-30)

        def error(matrix: Matrix) -> float:
            misfit = float((got - multiplied(matrix, plain)).norm() / scale)
            return max(misfit, 1.5 * self._repeats(key, matrix)) if is_rotated else misfit

        inherited = [self.matrices[s.key] for s in (step, *step.parents) if s.key in self.matrices]
        usual = [*inherited, IDENTITY, *self.space.usual_matrices(self.g)]
        known = [
            m for m in (usual if declared is None else [declared]) if got.shape[1] % len(m) == 0
        ]
        best, doubt = min(known, key=error, default=IDENTITY), 0.0
        if declared is None and error(best) > (0.1 if is_rotated else 1e-4):
            permutation = _laws.best_permutation(before, got - got.mean(dim=0))
            if error(permutation) < 0.7 * error(best):
                best, doubt = permutation, self._repeats(key, permutation)
            # Channels that a rotation by 90° permutes are not mixed by a smaller one.
            may_mix = self.exact.steps[key].kind is not Kind.PERMUTATION
            if may_mix and error(best) > (FILTER_TOLERANCE if is_rotated else 1e-4):
                mixture = _laws.best_orthogonal(plain, got)
                if error(mixture) < error(best) / 5:
                    best = mixture
                    doubt = error(mixture) * float(torch.linalg.cond(plain))
        return best, error(best), doubt

    def _repeats(self, key: Key, matrix: Matrix) -> float:
        """How far repeating a matrix is from the law of the exact element that it adds up to.

        For a network that is equivariant only to 90°, doing nothing fits 45° fairly well. But doing
        nothing twice is no rotation by 90°.
        """
        evidence = self.exact.steps[key]
        powers = [self.g**k for k in range(1, 2 * self.g.n + 1)]
        count, h = next((k, h) for k, h in enumerate(powers, 1) if h in (*evidence.laws, h**0))
        before = after = table(evidence.before[-1].views["maps"])
        if h in evidence.laws:
            before, after = evidence.tables(h)["maps"][-1]
        # The gap is relative to what the element changes, or else to what varies.
        changes_channels = h in evidence.laws and evidence.laws[h].kind is not Kind.SCALARS
        scale = (after - (before if changes_channels else before.mean(dim=0))).norm()
        gap = (after - multiplied(torch.linalg.matrix_power(matrix, count), before)).norm()
        fits = count if kind_of(matrix, self.g, True) is Kind.MATRIX else 1  # their errors add up
        return float(gap / max(scale, evidence.coarsely * after.norm(), 1e-30)) / fits

    def hides_filters(self, step: Step) -> bool:
        """Whether a step convolves and also pools, so that the filters' own maps are never seen."""
        graph = getattr(self.exact.tracer.modules[step.owner], "inlined_graph", None)
        if graph and step.parents:  # the operations of TorchScript cannot be watched
            convolves = any("conv" in node.kind() for node in graph.nodes())
            return convolves and self.kind(step) not in (Kind.PERMUTATION, Kind.MATRIX)
        return bool(step.filters) and len(step.shape) < self.space.rank

    def kind(self, step: Step) -> Kind:
        """How a step transforms under the rotation."""
        if self._is_map(step):
            return kind_of(self.matrices.get(step.key, IDENTITY), self.g, True)
        return Kind.UNCHANGED if step.key in self.wanted else Kind.REARRANGED

    def _cause(self, step: Step) -> str:
        experiment = self.exact.experiment
        module = self.exact.tracer.modules[step.owner]
        if step.key in self.wanted.keys() & self.errors.keys():
            return experiment.law_advice(step.shape, experiment.is_declared)
        suspects = replace(step, operations=step.filters or step.operations)
        return explain(experiment, module, suspects, [self.g], list(map(self.kind, step.parents)))


def _sampled(maps: torch.Tensor, g: Element) -> Table:
    """The channels at fixed points of the central half, after those points were moved by ``g``."""
    index = torch.arange(200, dtype=torch.float64)
    spiral = torch.polar((index / len(index)).sqrt(), 2.4 * index)  # evenly spread over a disc
    points = torch.view_as_real(spiral) @ standard(g).T * min(maps.shape[2:]) / 2
    grid = (points / torch.tensor(maps.shape[:1:-1])).float()[None, None]
    first = maps[:1].float().cpu()
    return table(torch.nn.functional.grid_sample(first, grid, "bicubic", "reflection", False))
