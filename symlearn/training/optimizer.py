"""Muon for the weight matrices and AdamW for the rest, behind one small interface."""

import math

import torch
from torch import Tensor, nn


class Optimizer:
    """Muon moves a matrix equally far in all its directions, and so needs fewer steps than Adam.

    With ``paper``, it is the paper's AdamW for everything, and gradients are not clipped.
    """

    def __init__(self, module: nn.Module, paper: bool = False):
        self.parameters, self.clip = list(module.parameters()), math.inf if paper else 10
        # Muon takes only two dimensions, so it gets views that share the kernels' memory.
        matrices = [p for p in self.parameters if p.ndim > 1 and len(p) >= 16 and not paper]
        self.views = {p: p.detach().view(len(p), -1) for p in matrices}
        others = [p for p in self.parameters if p not in self.views]
        beta, decay = (0.999, 1e-5) if paper else (0.99, 0.02)
        self.parts: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(others, betas=(0.9, beta), weight_decay=decay)
        ]
        if views := list(self.views.values()):
            self.parts.append(
                torch.optim.Muon(views, weight_decay=0.05, adjust_lr_fn="match_rms_adamw")
            )

    def step(self, rate: float) -> None:
        """Clip the gradients, apply them and clear them. Raises if they are not finite."""
        if not nn.utils.clip_grad_norm_(self.parameters, self.clip).isfinite():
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
