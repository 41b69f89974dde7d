"""Print docs/api.md: every public name of the library, with its docstring."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[1] / "symlearn"
PARTS = ["symmetries", "groups", "backbone", "matching", "heads", "data", "detector"]
PARTS += ["evaluation", "training", "shapes", "viz", "exercises"]
Documented = ast.Module | ast.ClassDef | ast.FunctionDef


def text(node: Documented) -> str:
    """A docstring as Markdown, without its examples."""
    words = (ast.get_docstring(node) or "").partition(">>>")[0].strip()
    return re.sub(r":(func|class|mod):", "", words).replace("``", "`")


def signature(node: ast.ClassDef | ast.FunctionDef) -> str:
    """How to call it, without the types."""
    if isinstance(node, ast.ClassDef):
        inits = [n for n in node.body if isinstance(n, ast.FunctionDef) and n.name == "__init__"]
        fields = [ast.unparse(n.target) for n in node.body if isinstance(n, ast.AnnAssign)]
        return signature(inits[0]) if inits else f"({', '.join(fields)})"
    if any(ast.unparse(decorator) == "property" for decorator in node.decorator_list):
        return ""
    for argument in ast.walk(node.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"({re.sub('^self(, )?', '', ast.unparse(node.args))})"


def entries(parent: Documented, indent: str = "") -> Iterator[str]:
    """A list item for each public function, class and method that has a docstring."""
    for node in parent.body:
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name[0] != "_" and text(node):
            yield f"{indent}- `{node.name}{signature(node)}`: {' '.join(text(node).split())}"
            if isinstance(node, ast.ClassDef):
                yield from entries(node, "  ")


def reference() -> str:
    """The whole page. The exercises' solutions are left out."""
    lines = ["# API reference", "", "Built from the docstrings by `make reference`."]
    for part in PARTS:
        lines += ["", f"## symlearn.{part}"]
        files = (ROOT / part).rglob("marking.py" if part == "exercises" else "*.py")
        for file in sorted([*files, *ROOT.glob(f"{part}.py")], key=Path.as_posix):
            module = ast.parse(file.read_bytes())
            if items := [] if file.stem == "__init__" else list(entries(module)):
                name = ".".join(file.relative_to(ROOT.parent).with_suffix("").parts)
                lines += ["", f"### {name}", "", text(module), "", *items]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(reference(), end="")
