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
    "viz",
    "cli",
]


def test_a_part_imports_only_parts_before_it():
    root = Path(symlearn.__file__).parent
    for file in root.glob("*/*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == 2 and node.module:
                assert ORDER.index(node.module.split(".")[0]) < ORDER.index(file.parent.name), file
