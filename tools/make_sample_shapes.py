"""Write the 3D files of data_samples/. All are generated."""

import numpy as np
import trimesh

from symlearn.data.samples import FOLDER
from symlearn.shapes import damage, generate

if __name__ == "__main__":
    for name, kind, seed in (
        ("chair.obj", "chair", 0),
        ("fan.stl", "fan", 0),
        ("vase.ply", "vase", 0),
    ):
        mesh, _ = generate(kind, seed)
        trimesh.Trimesh(mesh.vertices, mesh.faces).export(FOLDER / name)
    points = generate("aircraft", 0)[0].sample(2500)[0]
    np.savetxt(FOLDER / "broken_aircraft.xyz", damage(points, 0.2, 0.003, seed=3), "%.4f")
