"""Check a network's settings, which may come from a file."""

from typing import Any


def check_ranges(config: Any, **ranges: tuple[int, int]) -> None:
    """Raise ``ValueError`` unless each named setting is a whole number in its range."""
    for name, (low, high) in ranges.items():
        value = getattr(config, name)
        if not isinstance(value, int) or not low <= value <= high:
            raise ValueError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
