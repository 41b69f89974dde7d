"""Draw axes and centres on their picture."""

import io

from PIL import Image, ImageDraw

from ..symmetries import Symmetries

AXIS_COLOR, CENTER_COLOR = "#F0E442", "#56B4E9"  # yellow and sky blue of Okabe and Ito's palette
OVERSAMPLE = 2


def overlay(found: Symmetries, boldness: float = 1) -> Image.Image:
    """The picture with each axis as a yellow line, and each centre as a blue dot with its fold.

    A centre of fold 0 is a ring. Without a picture, they are drawn on grey.
    """
    shrink = min(1, 800 / max(found.width, found.height))
    blank_size = max(1, round(found.width * shrink)), max(1, round(found.height * shrink))
    picture = (found.picture or Image.new("RGB", blank_size, "gray")).convert("RGB")
    marks = Image.new("RGBA", (OVERSAMPLE * picture.width, OVERSAMPLE * picture.height))
    draw = ImageDraw.Draw(marks)
    pen = max(3, round(boldness * max(marks.size) / 190))

    def place(x: float, y: float) -> tuple[float, float]:
        across, down = marks.width / found.width, marks.height / found.height
        return (x + 0.5) * across - 0.5, (y + 0.5) * down - 0.5

    for color, width in (("black", 2 * pen), (AXIS_COLOR, pen)):
        for axis in found.axes:
            draw.line([place(*end) for end in axis.ends], color, width)
    for center in reversed(found.centers):
        at = place(center.x, center.y)
        draw.circle(at, 4 * pen, CENTER_COLOR, "black", (pen + 1) // 2)
        if center.fold:
            draw.text(at, str(center.fold), "black", anchor="mm", font_size=6 * pen)
        else:
            draw.circle(at, 2 * pen, None, "black", (pen + 1) // 2)
    marks = marks.reduce(OVERSAMPLE)
    picture.paste(marks, mask=marks)
    return picture


def jpeg_bytes(image: Image.Image) -> bytes:
    """An image as the contents of a JPEG file."""
    buffer = io.BytesIO()
    image.convert("RGB").save(buffer, "JPEG", quality=90, subsampling=0)
    return buffer.getvalue()
