"""Muon for the weight matrices and AdamW for the rest, behind one small interface."""

import torch
from torch import Tensor, nn


def rate_factor(step: int, steps: int) -> float:
    """The learning rate over a run: a short warm-up, a plateau, then a straight fall to zero.

    >>> [rate_factor(step, 1000) for step in (9, 200, 650)]
    [0.2, 1.0, 0.5]
    """
    return min((step + 1) / min(50, steps / 10), 1.0, (steps - step) / (0.7 * steps))


class Optimizer:
    """Muon moves a matrix equally far in all its directions, and so needs fewer steps than Adam."""

    def __init__(self, module: nn.Module):
        self.parameters = list(module.parameters())
        matrices = [p for p in self.parameters if p.ndim > 1 and len(p) >= 16]
        others = [p for p in self.parameters if p.ndim <= 1 or len(p) < 16]
        # Muon takes only two dimensions, so it gets views that share the kernels' memory.
        self.views = {p: p.detach().view(len(p), -1) for p in matrices}
        self.parts = [
            torch.optim.Muon(
                self.views.values(), weight_decay=0.05, adjust_lr_fn="match_rms_adamw"
            ),
            torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.02),
        ]

    def step(self, rate: float) -> None:
        """Clip the gradients, apply them and clear them. Raises if they are not finite."""
        if not nn.utils.clip_grad_norm_(self.parameters, 10).isfinite():
            raise FloatingPointError("the loss or its gradient is not finite")
        for parameter, view in self.views.items():
            view.grad = None if parameter.grad is None else parameter.grad.reshape(view.shape)
        for part in self.parts:
            part.param_groups[0]["lr"] = rate
            part.step()
        for parameter in self.parameters:
            parameter.grad = None

    def state(self) -> dict[str, Tensor]:
        """The momenta, by name."""
        return {
            f"{i}.{index}.{name}": value
            for i, part in enumerate(self.parts)
            for index, values in part.state_dict()["state"].items()
            for name, value in values.items()
        }

    def load(self, tensors: dict[str, Tensor]) -> None:
        """Put back what :meth:`state` gave."""
        states = [part.state_dict() for part in self.parts]
        for key, value in tensors.items():
            i, index, name = key.split(".")
            states[int(i)]["state"].setdefault(int(index), {})[name] = value
        for part, state in zip(self.parts, states, strict=True):
            part.load_state_dict(state)
