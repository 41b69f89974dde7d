"""Check an answer, and say what is wrong with it. A wrong answer never stops the notebook."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

Answer = Callable[..., Any]
Test = Callable[[Answer], None]


class Mistake(Exception):
    """What is wrong with an answer, in words for its author."""


@dataclass(frozen=True)
class Exercise:
    """A model answer, a test of any answer, and a hint."""

    solution: Answer
    test: Test
    hint: str


@dataclass(frozen=True)
class Verdict:
    """The result of a check. It is true if the answer passed."""

    passed: bool
    message: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"{'✓' if self.passed else '✗'} {self.message}"


EXERCISES: dict[str, Exercise] = {}


def tests(model_answer: Answer, hint: str) -> Callable[[Test], None]:
    """Make the decorated function the test of the exercise that this model answer solves."""
    return lambda test: EXERCISES.update(
        {model_answer.__name__: Exercise(model_answer, test, hint)}
    )


def check(answer: Answer) -> Verdict:
    """Test a function against the exercise of its name.

    >>> def symmetrize(image, group): ...
    >>> check(symmetrize)
    ✗ symmetrize: not solved yet, as it returns None. Try hint(symmetrize).
    """
    name, exercise = _find(answer)

    def guarded(*arguments: Any) -> Any:
        result = answer(*(a.clone() if isinstance(a, Tensor) else a for a in arguments))
        expect(result is not None, f"not solved yet, as it returns None. Try hint({name}).")
        zeros = isinstance(result, Tensor) and result.numel() > 1 and not result.any()
        expect(not zeros, "it returns all zeros, which follow any group but say nothing.")
        return result

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        try:
            exercise.test(guarded)
        except Mistake as mistake:
            return Verdict(False, f"{name}: {mistake}")
        except Exception as error:  # whatever a learner's code may raise
            return Verdict(False, f"{name}: trying it raised {type(error).__name__}: {error}")
    return Verdict(True, f"{name}: correct.")


def hint(answer: Answer | str) -> None:
    """Print a hint for the exercise of this function or name."""
    print(_find(answer)[1].hint)


def solution(answer: Answer | str) -> None:
    """Print a model answer to the exercise of this function or name."""
    print(inspect.getsource(_find(answer)[1].solution))


def expect(condition: object, otherwise: str) -> None:
    """Fail the answer with this message unless the condition holds."""
    if not condition:
        raise Mistake(otherwise)


def expect_close(got: Any, wanted: Any, otherwise: str, tolerance: float = 1e-3) -> None:
    """Fail the answer unless it has this shape and nearly these values."""
    got, wanted = (torch.as_tensor(values).detach().double() for values in (got, wanted))
    shapes = f"its shape is {tuple(got.shape)}, and should be {tuple(wanted.shape)}."
    expect(got.shape == wanted.shape, shapes)
    expect(torch.allclose(got, wanted, rtol=0, atol=tolerance), otherwise)


def _find(answer: Answer | str) -> tuple[str, Exercise]:
    name = answer if isinstance(answer, str) else getattr(answer, "__name__", repr(answer))
    if name not in EXERCISES:
        raise ValueError(f"there is no exercise {name!r}: keep the name that the notebook gives")
    return name, EXERCISES[name]
