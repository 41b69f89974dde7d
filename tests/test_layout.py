import ast
from pathlib import Path

import symlearn

ORDER = [
    "symmetries",
    "groups",
    "backbone",
    "matching",
    "heads",
    "data",
    "detector",
    "evaluation",
    "training",
    "shapes",
    "viz",
    "exercises",
    "cli",
]


def test_a_part_imports_only_parts_before_it():
    root = Path(symlearn.__file__).parent
    for file in root.glob("*/**/*.py"):
        parts = file.relative_to(root).parts
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts) and node.module:
                assert ORDER.index(node.module.split(".")[0]) < ORDER.index(parts[0]), file
