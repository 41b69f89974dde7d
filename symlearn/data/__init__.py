"""Reading pictures, the sample photos, and synthetic scenes."""

from .files import PictureError, picture_files
from .material import Material
from .pictures import Picture, read_picture, to_image
from .samples import sample_photos
from .scenes import Scene, make_scene, scene_stream
