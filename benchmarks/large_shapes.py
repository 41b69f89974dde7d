"""Time and peak memory of `symlearn detect3d` on a mesh of a million faces, in each format."""

import tempfile
from pathlib import Path

from footprint import measure

MAKE = "import sys, trimesh; trimesh.creation.torus(2, 0.5, 1000, 500).export(sys.argv[1], {})"
FORMATS = {
    "binary.ply": "",
    "binary.stl": "",
    "binary.glb": "",
    "text.obj": "",
    "text.off": "",
    "text.ply": "encoding='ascii'",
    "text.stl": "'stl_ascii'",
}


def main() -> None:
    """Print a row for each format, as a whole process."""
    with tempfile.TemporaryDirectory() as folder:
        for name, options in FORMATS.items():
            measure("-c", MAKE.format(options), file := Path(folder, name))
            seconds, memory = measure("-m", "symlearn", "detect3d", file)
            print(f"{name:11}{file.stat().st_size / 1e6:4.0f} MB {seconds:5.1f} s {memory:.2f} GB")


if __name__ == "__main__":
    main()
