import ast
from pathlib import Path

import pytest

import symlearn

ORDERS = {
    "": "symmetries groups backbone matching heads data detector evaluation training shapes viz "
    "exercises cli",
    "shapes": "motions symmetries data geometric measures views networks training inference "
    "completion evaluation",
}


@pytest.mark.parametrize("package", ORDERS)
def test_a_part_imports_only_parts_before_it(package):
    root, order = Path(symlearn.__file__).parent / package, ORDERS[package].split()
    for file in set(root.rglob("*.py")) - set(root.glob("__*")):
        parts, tree = file.relative_to(root).with_suffix("").parts, ast.parse(file.read_bytes())
        # A result may import what draws it, but only when it is asked to draw.
        for node in tree.body if file.name == "symmetries.py" else ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts) and node.module:
                assert order.index(node.module.split(".")[0]) < order.index(parts[0]), file
