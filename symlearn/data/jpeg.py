"""Open a JPEG of any size. A phone's photo can be larger than Pillow's limit."""

import io
import re
import struct
from collections.abc import Iterator
from typing import IO

from PIL import Image, JpegImagePlugin

MARKER = re.compile(rb"\xff[\xc0-\xcf\xda-\xfe]")
"""The start of a segment. Its second byte is the segment's kind."""
SCAN = 0xDA
"""The kind of segment that ends the header."""
FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
"""The kinds of segment that give the picture's size."""
SIZE = struct.Struct(">HH")
"""A height and a width."""
PLACE_OF_SIZE = 5
"""In a frame's segment, the size follows the marker, the length and the bits per sample."""


class JpegFile(JpegImagePlugin.JpegImageFile):
    """A JPEG whose size is left for the caller to check.

    Pillow checks its own limit as it reads the header. That limit is shared by all threads, so we
    leave it alone, and show Pillow a header of one pixel.
    """

    def _open(self) -> None:
        file = self.fp
        assert file is not None
        header = bytearray(file.read(2))
        height = width = 0
        for segment in _header_segments(file):
            if segment[1] in FRAMES:
                height, width = SIZE.unpack_from(segment, PLACE_OF_SIZE)
                SIZE.pack_into(segment, PLACE_OF_SIZE, 1, 1)
            header += segment

        self.fp = io.BytesIO(header)
        super()._open()
        self.fp = file
        self._size = (width, height)
        self.tile = [tile._replace(extents=(0, 0, width, height)) for tile in self.tile]

    def getexif(self) -> Image.Exif:
        """Nothing, as Pillow would search it for a resolution, and warn if it is damaged."""
        return Image.Exif()


def _header_segments(file: IO[bytes]) -> Iterator[bytearray]:
    """Each segment before the pixels, whole. Padding and junk between them are passed over."""
    last_two = b""
    while byte := file.read(1):
        last_two = last_two[-1:] + byte
        if MARKER.fullmatch(last_two):
            length = file.read(2)  # which counts these two bytes too
            contents = file.read(max(int.from_bytes(length) - 2, 0))
            yield bytearray(last_two + length + contents)
            if last_two[1] == SCAN:
                return
            last_two = b""
