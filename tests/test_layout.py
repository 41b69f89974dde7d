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
# A result imports what draws it when it is asked to draw, and its view only to name the type.
LATE = {("symmetries.py", "viz"), ("symmetries.py", "views")}


@pytest.mark.parametrize("package", ORDERS)
def test_a_part_imports_only_parts_before_it(package):
    root, order = Path(symlearn.__file__).parent / package, ORDERS[package].split()
    for file in set(root.rglob("*.py")) - set(root.glob("__*")):
        parts, tree = file.relative_to(root).with_suffix("").parts, ast.parse(file.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.level == len(parts) and node.module:
                part = node.module.split(".")[0]
                if (file.name, part) not in LATE or node in tree.body:
                    assert order.index(part) < order.index(parts[0]), file
