"""Charts of numbers: lines, bars and matrices."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..groups import Group
from .style import AMOUNTS, PALETTE, SIGNED, Plot, label, legend, panels

Numbers = Any
"""A list, an array or a tensor."""


def lines(x: Numbers, curves: Mapping[str, Numbers], x_label: str, y_label: str) -> Plot:
    """Named curves over one x axis."""
    figure, (panel,) = panels()
    for name, values in curves.items():
        panel.plot(np.asarray(x), np.asarray(values), label=name, marker="." * (len(x) < 40))
    if np.asarray(x).dtype.kind == "i":
        steps = [4.5, 9] if "degrees" in x_label else [1, 2, 5]
        panel.xaxis.set_major_locator(MaxNLocator(integer=True, steps=steps))
    label(panel, x=x_label, y=y_label)
    legend(panel, above=True)
    return figure


def bars(names: Sequence[Any], series: Mapping[str, Numbers], x_label: str, y_label: str) -> Plot:
    """For each name, a bar of each series."""
    figure, (panel,) = panels(size=(6.4, 3))
    draw_bars(panel, names, series)
    label(panel, x=x_label, y=y_label)
    return figure


def draw_bars(panel: Axes, names: Sequence[Any], series: Mapping[str, Numbers]) -> None:
    """:func:`bars` in a panel that exists."""
    width = 0.8 / len(series)
    for i, (name, values) in enumerate(series.items()):
        places = np.arange(len(names)) + (i + 0.5) * width - 0.4
        panel.bar(places, np.asarray(values), width, label=name, color=PALETTE[i])
    panel.set_xticks(range(len(names)), [str(name) for name in names], parse_math=False)
    if len(series) > 1:
        legend(panel, above=True)


def matrices(
    named: Mapping[str, Numbers], ticks: Sequence[Any] = (), most: float | None = None
) -> Plot:
    """Matrices, in red and blue up to ``most`` or their own extremes. Small ones show numbers."""
    figure, made = panels(len(named), 4, (2.3, 2.8) if len(named) > 2 else (3.2, 3.2))
    for panel, (title, matrix) in zip(made, named.items(), strict=True):
        values = np.asarray(matrix, dtype=float)
        names, end = [str(tick) for tick in ticks], most or np.abs(values).max()
        sns.heatmap(
            values.round(2) + 0, ax=panel, cmap=SIGNED, vmin=-end, vmax=end, cbar=False,
            annot=sum(values.shape) <= 10, square=True, linewidths=0.5 * (len(values) <= 16),
            linecolor="0.85", xticklabels=names or False, yticklabels=names[: len(values)] or False,
        )  # fmt: skip
        panel.tick_params(axis="y", rotation=0)
        label(panel, title)
    return figure


def cayley(group: Group) -> Plot:
    """A group's Cayley table: row g and column h hold the product g h."""
    figure, (panel,) = panels(size=(1.2 + 0.52 * len(group), 1 + 0.42 * len(group)))
    table, names = group.cayley_table(), [str(g) for g in group]
    sns.heatmap(
        [[g.index + group.n * g.flip for g in row] for row in table], ax=panel, cmap=AMOUNTS,
        annot=[[str(g) for g in row] for row in table], fmt="", annot_kws={"size": 9},
        cbar=False, linewidths=1, xticklabels=names, yticklabels=names,
    )  # fmt: skip
    panel.tick_params(rotation=0, length=0)
    label(panel, f"g h in {group}", "h, which acts first", "g, which acts second")
    return figure
