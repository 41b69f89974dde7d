"""Pictures, figures and explorers of 3D shapes. Those for the course are imported when used."""

from importlib import import_module
from typing import Any

from .stills import still
from .turning import mime_bundle, turnable


def __getattr__(name: str) -> Any:
    for part in ("figures", "explorers") if name[0] != "_" else ():
        if hasattr(module := import_module(f".{part}", __name__), name):
            return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
