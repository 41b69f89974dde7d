"""Training on synthetic scenes: the objective, the loop and its checkpoints."""

from .loop import train
from .objective import batch_losses, total
