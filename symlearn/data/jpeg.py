"""Open a JPEG of any size. A phone's photo can be larger than Pillow's limit."""

import io
import re
import struct

from PIL import Image, JpegImagePlugin

SEGMENT = re.compile(rb"(?s)\xff([\xc0-\xcf\xda-\xfe])(..)")
"""The start of a segment of the header: its kind, and its length."""
FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
"""The kinds of segment that give the picture's size."""
SIZE = struct.Struct(">HH")
"""A height and a width."""


class JpegFile(JpegImagePlugin.JpegImageFile):
    """A JPEG whose size is left for the caller to check.

    Pillow checks its own limit as it reads the header. That limit is shared by all threads, so we
    leave it alone, and show Pillow a header of one pixel.
    """

    def _open(self) -> None:
        file = self.fp
        assert file is not None
        contents = bytearray(file.read())
        place = _place_of_size(contents)
        height, width = SIZE.unpack_from(contents, place)
        SIZE.pack_into(contents, place, 1, 1)

        self.fp = io.BytesIO(contents)
        super()._open()
        self.fp = file
        self._size = (width, height)
        self.tile = [tile._replace(extents=(0, 0, width, height)) for tile in self.tile]

    def getexif(self) -> Image.Exif:
        """Nothing, as Pillow would search it for a resolution, and warn if it is damaged."""
        return Image.Exif()


def _place_of_size(contents: bytearray) -> int:
    """Step over the segments before the frame's, since one may hold a thumbnail with its own."""
    place = 0
    while segment := SEGMENT.search(contents, place):
        kind, length = segment.groups()
        if ord(kind) in FRAMES:
            return segment.end() + 1  # the bits per sample come first
        place = segment.start(2) + int.from_bytes(length)
    raise SyntaxError("the JPEG has no frame")
