"""Training, on synthetic scenes or labelled photos: the objective, the loop and its checkpoints."""

from .batches import Batches
from .loop import train
from .objective import batch_losses, total
from .optimizer import Optimizer
from .recipe import Recipe
from .run import read_metrics
