"""Explorers of groups, fields and filters."""

import math

import ipywidgets as widgets
import torch
from PIL import Image, ImageDraw
from torch import Tensor

from ...backbone import lift
from ...data.patterns import glyph
from ...groups import (
    Element,
    Group,
    act_on_field,
    act_on_image,
    centered_grid,
    dihedral,
    rotate,
    standard,
)
from ..sheets import Tiles, sheet
from ..style import PALETTE
from .base import Explorer, View, choice, slider

D4 = dihedral(4)


def elements(group: Group = D4) -> Explorer:
    """Two elements, applied to a letter in both orders, and their places in the Cayley table."""
    letter = glyph("F", 121)

    def draw(g: Element, h: Element) -> View:
        tiles: Tiles = {
            "e": letter,
            f"h, then g: {g * h} (blue)": act_on_image(g, act_on_image(h, letter)),
            f"g, then h: {h * g} (orange)": act_on_image(h, act_on_image(g, letter)),
            "the table": _table(group, {(h, g): PALETTE[4], (g, h): PALETTE[5]}),
        }
        verdict = "these two commute" if g * h == h * g else "the order matters"
        return sheet(tiles, side=210), f"g h = {g * h} and h g = {h * g}: {verdict}."

    return Explorer(draw, g=choice(group, 1 % len(group)), h=choice(group, group.n % len(group)))


def _table(group: Group, lit: dict[tuple[Element, Element], str]) -> Image.Image:
    """The Cayley table, with some cells coloured. Its first row and column name the others."""
    image = Image.new("RGB", (48 * len(group),) * 2, "white")
    draw = ImageDraw.Draw(image)
    for g in group:
        for h in group:
            x, y = 48 * h.index, 48 * g.index
            color = lit.get((g, h), "white" if x and y else "gainsboro")
            draw.rectangle([x, y, x + 48, y + 48], color, "gray")
            draw.text((x + 24, y + 24), str(g * h), "black", anchor="mm", font_size=18)
    return image


def field_action(group: Group = D4) -> Explorer:
    """A field moved by an element, with or without its fibres, above what it should be."""
    letter, edge = glyph("F", 41), torch.tensor([[-1.0, 0, 1], [-2, 0, 2], [-1, 0, 1]])
    corner = torch.tensor([[0.0, -1, -1], [-1, 2, 1], [-1, 1, 0]]) + edge / 2

    def field_of(image: Tensor, kind: str) -> Tensor:
        if kind == "regular":
            return lift(image[None, None], corner[None, None], group)[0, 0].relu()
        filters = torch.stack([edge, edge.T])[:, None]
        return image[None] if kind == "scalar" else torch.conv2d(image[None], filters, padding=1)

    def draw(field: str, g: Element, move_fibres: bool) -> View:
        before, wanted = (field_of(x, field) for x in (letter, act_on_image(g, letter)))
        moved = act_on_image(g, before)
        if move_fibres and field != "scalar":
            moved = act_on_field(g, before, standard if field == "vector" else None)
        names = {"scalar": ["value"], "vector": ["x", "y"], "regular": list(map(str, group))}[field]
        rows = [dict(zip(names, channels, strict=True)) for channels in (before, moved, wanted)]
        error = float((moved - wanted).norm() / wanted.norm())
        text = f"Rows: the letter's field; that field moved by {g}; the moved letter's field."
        return sheet(*rows, side=100), f"{text} The last two differ by {error:.2f}."

    kinds = choice(["scalar", "vector", "regular"], 2)
    g = choice(group, 1 % len(group))
    return Explorer(draw, field=kinds, g=g, move_fibres=widgets.Checkbox(False))


def filter_orbit(weight: Tensor | None = None, group: Group = D4) -> Explorer:
    """Each copy of a square filter of odd size, and what it finds in a letter that you can move."""
    if weight is None:
        weight = -torch.ones(7, 7)
        weight[2:4, 2:], weight[2:, 2:4] = 1.5, 1.5  # a corner
    kernel, letter = weight.detach().float().reshape(weight.shape[-2:]), glyph("F", 33)

    def draw(letter_by: Element, filter_by: Element) -> View:
        image = act_on_image(letter_by, letter)
        responses = lift(image[None, None], kernel[None, None], group)[0, 0].relu()
        tiles = {
            f"letter moved by {letter_by}": image,
            f"filter moved by {filter_by}": act_on_image(filter_by, kernel),
            f"channel {filter_by}": responses[filter_by.index],
        }
        source = letter_by.inverse() * filter_by
        return sheet(
            tiles
        ), f"This is channel {source} of the upright letter, moved by {letter_by}."

    return Explorer(draw, letter_by=choice(group), filter_by=choice(group))


def kernel_basis(size: int = 41) -> Explorer:
    """A pair of circular harmonics, and a mixture of the two beside the first one really turned."""
    x, y = centered_grid(size, size, torch.zeros(0)).unbind(-1)
    radius, angle = torch.hypot(x, y) / (size / 2), torch.atan2(-y, x)

    def draw(frequency: int, ring: float, degrees: int) -> View:
        profile = (-(((radius - ring) / 0.16) ** 2)).exp()
        cos, sin = profile * (frequency * angle).cos(), profile * (frequency * angle).sin()
        a, b = (wave(frequency * math.radians(degrees)) for wave in (math.cos, math.sin))
        mixed, turned = a * cos + b * sin, rotate(cos, math.radians(degrees))
        tiles = {"cosine": cos, "sine": sin, "their mixture": mixed, "cosine, turned": turned}
        return sheet(
            tiles
        ), f"The mixture is {a:z.2f} times the cosine and {b:z.2f} times the sine."

    controls = {"frequency": slider(0, 5, 2), "ring": slider(0.3, 0.7, 0.5, 0.1)}
    return Explorer(draw, **controls, degrees=slider(0, 180, 20, 5))
