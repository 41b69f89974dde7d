"""How exactly the detector places axes and centres, on exactly symmetric pictures of 1024 px.

The pictures are kaleidoscopes of the sample photos, at random places, angles and folds.
"""

import argparse
import math

import numpy as np
import torch
from torch import Tensor
from tqdm import trange

import symlearn
from symlearn.data import read_picture
from symlearn.detector import export
from symlearn.groups import centered_grid, rotation_matrix, sample

SIZE = 1024


def kaleidoscope(photo: Tensor, place: Tensor, angle: float, fold: int) -> Tensor:
    """A photo mirrored about a line through ``place`` (fold 1), or repeated round it in a disc."""
    points = (centered_grid(SIZE, SIZE, place) - place) @ rotation_matrix(torch.tensor(angle))
    radius, turn = points.norm(dim=-1), torch.atan2(*points.unbind(-1))
    turn = turn.abs() if fold == 1 else turn % (math.tau / fold)
    source = torch.stack([turn.sin(), turn.cos()], dim=-1) * radius[..., None]
    source = source * min(photo.shape[1:]) / (1.9 * SIZE if fold == 1 else 0.8 * SIZE)
    picture = sample(photo[None], source[None])[0]
    return picture if fold == 1 else picture.where(radius < 0.35 * SIZE, 0.8)


def main() -> None:
    """Print the median and the ninth decile of each error."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weights")
    detector = export(symlearn.load_detector(parser.parse_args().weights))
    photos = [read_picture(path).pixels for path in symlearn.sample_photos().values()]
    rng, errors = np.random.default_rng(0), []
    for i in trange(45, leave=False, disable=None):
        photo, place = photos[i % len(photos)], torch.tensor(rng.uniform(-150, 150, 2)).float()
        angle, middle = rng.uniform(0, math.tau), place.numpy() + (SIZE - 1) / 2
        axis = symlearn.detect(kaleidoscope(photo, place, angle, 1), 0, detector).axes[0]
        center = symlearn.detect(kaleidoscope(photo, place, angle, 2 + i % 7), 0, detector).centers[
            0
        ]
        errors.append([
            math.degrees(math.asin(abs(math.sin(axis.angle - angle)))),
            abs((axis.midpoint - middle) @ [math.cos(angle), -math.sin(angle)]),
            math.dist((center.x, center.y), middle),
        ])  # fmt: skip
    names = ("angle of the line, degrees", "across the line, px", "centre, px")
    for name, values in zip(names, np.transpose(errors), strict=True):
        print(
            f"{name:28} median {np.median(values):.2f}, ninth decile {np.quantile(values, 0.9):.2f}"
        )


if __name__ == "__main__":
    main()
