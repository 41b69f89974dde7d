"""A run's folder: its settings, its metrics, and the checkpoint that lets it resume."""

import json
from pathlib import Path
from typing import Any

from ..detector import Detector, save_detector
from ..detector.weights import (
    FORMAT_VERSION,
    learned_state,
    load_state,
    read_tensors,
    write_tensors,
)
from .optimizer import Optimizer


class Run:
    """The files of one run. A folder that holds anything else is refused, never overwritten."""

    def __init__(self, folder: str | Path, settings: dict[str, Any]):
        self.folder = Path(folder)
        self.weights = self.folder / "weights.safetensors"
        self.checkpoint = self.folder / "checkpoint.safetensors"
        self.metrics: list[dict[str, float]] = []
        settings = json.loads(json.dumps(settings))
        record = self.folder / "settings.json"
        if record.exists():
            before = json.loads(record.read_bytes())
            if changed := [name for name in settings if settings[name] != before.get(name)]:
                raise ValueError(
                    f"{folder} holds a run that differs in {', '.join(changed)}: "
                    "repeat its command to resume it, or choose another folder"
                )
        elif self.folder.exists() and any(self.folder.iterdir()):
            raise ValueError(f"{folder} is not empty, and is not a run: choose another folder")
        else:
            self.folder.mkdir(parents=True, exist_ok=True)
            record.write_text(json.dumps(settings, indent=2) + "\n")

    def save(self, detector: Detector, optimizer: Optimizer, row: dict[str, float]) -> None:
        """Add a row of metrics and write everything. The checkpoint, last, marks it done."""
        self.metrics.append(row)
        (self.folder / "metrics.jsonl").write_text(
            "".join(json.dumps(r) + "\n" for r in self.metrics)
        )
        save_detector(detector, self.weights)
        tensors = {f"detector.{name}": t for name, t in learned_state(detector).items()}
        tensors |= {f"optimizer.{name}": t for name, t in optimizer.state().items()}
        about = {"format_version": FORMAT_VERSION, "metrics": self.metrics}
        write_tensors(self.checkpoint, tensors, {"symlearn-checkpoint": json.dumps(about)})

    def resume(self, detector: Detector, optimizer: Optimizer) -> int:
        """Load the checkpoint if there is one, and return the number of steps already taken."""
        if not self.checkpoint.exists():
            return 0
        tensors, metadata = read_tensors(self.checkpoint)
        parts: dict[str, dict[str, Any]] = {"detector": {}, "optimizer": {}}
        for key, tensor in tensors.items():
            part, name = key.split(".", 1)
            parts[part][name] = tensor
        load_state(detector, parts["detector"])
        optimizer.load(parts["optimizer"])
        self.metrics = json.loads(metadata["symlearn-checkpoint"])["metrics"]
        return int(self.metrics[-1]["step"])
