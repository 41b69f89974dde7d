"""The work behind the check: run a function on moved inputs, and compare what comes out."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor

from .actions import act_on_field, act_on_image
from .elements import Element
from .laws import Kind, Law, find_law
from .nested import bare, leaves, numbers
from .probes import faded, middle, noise_like, smoothed
from .trials import Action, act, is_group, list_elements, same_values, unchanged, with_values
from .typed import act_by_type, holds_scalars, input_type, is_typed

TOLERANCES = {torch.float64: 1e-9, torch.float16: 1e-2, torch.bfloat16: 5e-2}
USUAL_TOLERANCE = 1e-3
INTERPOLATED_TOLERANCE, POOLED_TOLERANCE = 0.45, 0.15
"""Between the errors of sound and of ordinary layers where no turn keeps the grid: for a map, and
for an output without pixels, in which the errors of interpolation average out."""
STREAKS = (1.0, 2.5)
"""The blur for such turns, across and down. It leaves a direction for pooled features to see."""


class MeasuredError(float):
    """An error, which also says what was not tried, and what was worked out."""

    untried: Sequence[Element] = ()
    remarks: Sequence[str] = ()

    def __repr__(self) -> str:
        number = repr(float(self))
        return f"{number} ({'; '.join(self.remarks)})" if self.remarks else number


def interpolates(g: Any) -> bool:
    """Whether this is a turn that does not keep the grid of pixels."""
    return isinstance(g, Element) and not g.keeps_grid


def _moves_points(on_input: Action, x: Any) -> bool:
    """Whether the input is points (..., 2), on which every turn is exact, and not pixels."""
    moves_pixels = on_input in (act, act_on_image, act_on_field)
    return not moves_pixels and isinstance(x, Tensor) and x.shape[-1:] == (2,)


class Comparison:
    """The outputs of ``f`` for ``x`` and for each ``g x``. The arguments are those of the check."""

    def __init__(
        self, f: Callable[[Any], Any], x: Any, elements: Any, on_input: Action, on_output: Action
    ):
        self.f, self.on_input, self.on_output = f, on_input, on_output
        self.takes_pictures = on_input is act
        self.elements = list_elements(elements)
        self.untried: list[Element] = []
        self.is_smoothed = False
        if is_group(elements) and not _moves_points(on_input, x):
            exact = [g for g in self.elements if g.keeps_grid]
            if len(exact) > 1:
                self.untried = [g for g in self.elements if not g.keeps_grid]
                self.elements = exact
            else:
                self.is_smoothed = True
                x = with_values(x, lambda values: faded(smoothed(values, *STREAKS)))

        self.declared_type = input_type(f, x) if isinstance(x, Tensor) else None
        if self.takes_pictures and self.declared_type and not holds_scalars(self.declared_type):
            self.on_input = partial(act_by_type, field_type=self.declared_type)

        self.x = x
        if all(same_values(self.on_input(g, x), x) for g in self.elements):
            self.x = self._instead_of_symmetric_input()
        self.result = self._first_call()
        self.outputs = leaves(self.result)
        if not self.outputs:
            raise TypeError(
                f"the function returned {type(self.result).__name__}, which holds no tensor: "
                "pass one that returns tensors, alone or in tuples, lists or dicts"
            )
        self.moved_outputs = [self._run(self.on_input(g, self.x)) for g in self.elements]

    def _instead_of_symmetric_input(self) -> Any:
        if not self.takes_pictures:
            raise ValueError("no element changes x, so nothing is tried: pass a random x")
        return self._other_input(seed=0)

    def _other_input(self, seed: int) -> Any:
        return with_values(self.x, partial(noise_like, seed=seed))

    def _run(self, x: Any) -> dict[str, Any]:
        return leaves(self.f(with_values(x, torch.clone)))  # a layer may work in place

    def _first_call(self) -> Any:
        try:
            return self.f(with_values(self.x, torch.clone))
        except (AssertionError, AttributeError, TypeError) as error:
            if self.declared_type is not None:
                raise TypeError(
                    "the model declares a type, and failed on a plain tensor: pass "
                    "GeometricTensor(x, model.in_type), with the in_type of its first layer"
                ) from error
            if is_typed(self.x):
                raise TypeError(
                    "the model failed on this GeometricTensor: pass one of the model's in_type, "
                    "or x.tensor if it takes plain tensors"
                ) from error
            raise

    def largest_error(self) -> MeasuredError:
        """The largest error of any output under any element."""
        all_errors, remarks = [], []
        for path in self.outputs:
            errors, kind = self.errors(path, self._rounding(path))
            all_errors += errors
            if kind is not None:
                remarks.append(f"output{path} transforms {kind}")
        if self.is_smoothed:
            remarks.append("on a smoothed input, as every turn of this group interpolates")
        if self.untried:
            names = ", ".join(map(str, self.untried))
            remarks.append(f"not tried, as they interpolate: {names}. symlearn.diagnose tries them")
        largest = MeasuredError(torch.tensor(all_errors, dtype=torch.float64).max())  # NaN wins
        largest.untried, largest.remarks = self.untried, remarks
        return largest

    def errors(self, path: str, tolerance: float) -> tuple[list[float], Kind | None]:
        """One output's error under each element, and its kind of law if that was worked out."""
        if self.on_output is not act:
            return self._errors_by_given_action(path), None

        output = self.outputs[path]
        best: list[float] = []
        for action in self._usual_actions(output):
            errors = [
                self._error(g, moved.get(path), action(g, output), action)
                for g, moved in zip(self.elements, self.moved_outputs, strict=True)
            ]
            if not best or max(errors) < max(best) / 2:
                best = errors

        holds = all(error <= tolerance for error in best)
        if holds or is_typed(output) or any(map(interpolates, self.elements)):
            return best, None
        law = self._confirmed_law(path, tolerance)
        if law is None:
            return best, None
        return [law.error] * len(self.elements), law.kind

    def _errors_by_given_action(self, path: str) -> list[float]:
        place = list(self.outputs).index(path)
        errors = []
        for g, moved in zip(self.elements, self.moved_outputs, strict=True):
            wanted = list(leaves(self.on_output(g, self.result)).values())
            if len(wanted) != len(self.outputs):
                raise TypeError(
                    f"the function gives {len(self.outputs)} tensors, and on_output {len(wanted)}: "
                    "pass an on_output(g, output) that returns the whole output, moved"
                )
            errors.append(self._error(g, moved.get(path), wanted[place], self.on_output))
        return errors

    def _usual_actions(self, output: Any) -> list[Action]:
        """The actions that the shape of an output allows, the likeliest first."""
        g = self.elements[0]
        if is_typed(output) or not isinstance(g, Element):
            return [act]
        if output.ndim < 2:
            return [unchanged]
        if output.ndim == 2 and self._input_dimensions > 2:
            return [unchanged, act_on_image]
        if output.ndim == 5 and output.shape[2] in (g.n, 2 * g.n):
            regular_size = 2 * g.n if any(h.flip for h in self.elements) else g.n
            if output.shape[2] >= regular_size:
                return [act, act_on_image]
        if (
            output.ndim == 4
            and output.shape[1] % g.n == 0
            and any(map(interpolates, self.elements))
        ):
            sizes = [size for size in (g.n, 2 * g.n) if output.shape[1] % size == 0]
            if any(h.flip for h in self.elements):
                sizes = sizes[1:]
            return [act_on_image, *(partial(_act_on_flat_fields, size) for size in sizes)]
        return [act_on_image]

    def _error(self, g: Any, got: Any, wanted: Any, action: Action) -> float:
        if got is None or bare(got).shape != bare(wanted).shape:
            return math.inf
        got, wanted = numbers(got), numbers(wanted)
        if interpolates(g) and action is not unchanged and got.ndim > 3:
            got, wanted = middle(got), middle(wanted)
        return float((got - wanted).norm() / wanted.norm().clamp(min=1e-30))

    def _confirmed_law(self, path: str, tolerance: float) -> Law | None:
        """The law that an output follows, if it holds for other inputs too."""
        runs = [(self.outputs, self.moved_outputs)]
        if self._law(path, runs, tolerance) is None:
            return None
        runs += self._other_runs
        if same_values(self.outputs[path], runs[-1][0][path]):
            return None  # it ignores the input
        return self._law(path, runs, tolerance)

    def _law(self, path: str, runs: list[tuple[Any, Any]], tolerance: float) -> Law | None:
        if any(path not in moved for _, all_moved in runs for moved in all_moved):
            return None
        before = torch.stack([numbers(outputs[path]) for outputs, _ in runs])
        after = {
            g: torch.stack([numbers(moved[index][path]) for _, moved in runs])
            for index, g in enumerate(self.elements)
        }
        scale = max(float(before.norm()), 1e-30)
        tolerance = min(tolerance, self._rounding(path))  # fitting must not eat a loose tolerance
        law = find_law(before, after, self._input_dimensions, scale, tolerance)
        return None if law.kind is Kind.NONE else law

    @cached_property
    def _other_runs(self) -> list[tuple[Any, Any]]:
        others = [self._other_input(seed) for seed in (1, 2)]
        return [
            (self._run(x), [self._run(self.on_input(g, x)) for g in self.elements]) for x in others
        ]

    @cached_property
    def _input_dimensions(self) -> int:
        return max((bare(leaf).ndim for leaf in leaves(self.x).values()), default=0)

    def _rounding(self, path: str) -> float:
        return TOLERANCES.get(bare(self.outputs[path]).dtype, USUAL_TOLERANCE)

    def default_tolerance(self, path: str) -> float:
        """The error that is allowed, as a share of what the input contributes to the output."""
        output = self.outputs[path]
        tolerance = self._rounding(path)
        if self.is_smoothed:
            is_map = bare(output).ndim >= self._input_dimensions and bare(output).shape[-1] > 1
            tolerance = INTERPOLATED_TOLERANCE if is_map else POOLED_TOLERANCE
        other = self._other_outputs.get(path)
        if other is None or bare(other).shape != bare(output).shape:
            return tolerance
        change = (numbers(other) - numbers(output)).norm() / numbers(output).norm()
        is_coarse = bare(output).dtype in (torch.float16, torch.bfloat16)
        return tolerance if is_coarse else tolerance * float(change.nan_to_num(1).clamp(0.01, 1))

    @cached_property
    def _other_outputs(self) -> dict[str, Any]:
        if not self.takes_pictures:
            return {}
        if self.is_smoothed:
            return self._run(with_values(self.x, torch.zeros_like))
        return self._run(self._other_input(seed=1))

    def advice(self, g: Any, error: float) -> str:
        """What to try next, as the fault may lie in the call."""
        if math.isnan(error):
            return "The output holds NaN or infinity."
        if not same_values(self._run(self.x), self.outputs):
            return "Two runs on x itself differ: if the model has dropout, pass model.eval()."
        if interpolates(g):
            return (
                "This turn interpolates, and is never exact: pass a smooth x and a tolerance, or "
                "let symlearn.diagnose(model, x, group) tell a fault from interpolation."
            )
        if self.on_output is not act:
            return "Check that on_output says how the output should move."
        if self._follows_flat_fields():
            return (
                "It holds if the channels of x are regular fields: pass x as (batch, field, group, "
                "h, w) or as a GeometricTensor, or pass on_input."
            )
        return (
            "If the input or output has a layout of its own, pass on_input or on_output. "
            "symlearn.diagnose(model, x, group) names the layer that breaks."
        )

    def _follows_flat_fields(self) -> bool:
        """Whether the function is equivariant once a plain input is read in e2cnn's layout."""
        if self.on_input is not act or not isinstance(self.x, Tensor) or self.x.ndim != 4:
            return False
        size = self.elements[0].n * (2 if any(g.flip for g in self.elements) else 1)
        if self.x.shape[1] % size != 0:
            return False
        on_input = partial(_act_on_flat_fields, size)
        return Comparison(self.f, self.x, self.elements, on_input, act).largest_error() < 1e-4


def _act_on_flat_fields(size: int, g: Element, x: Tensor) -> Tensor:
    """Move regular fields of this size in e2cnn's layout, (batch, field * group, h, w)."""
    return act_on_field(g, x.unflatten(1, (-1, size))).flatten(1, 2)
