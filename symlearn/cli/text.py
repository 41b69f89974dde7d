"""Print users' text as text."""

import sys

from tqdm import tqdm


def printable(text: object) -> str:
    """Text with its control characters spelled out, so that a name cannot drive a terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def complain(problem: object) -> None:
    """Print an error, clear of any progress bar."""
    tqdm.write(f"symlearn: {printable(problem)}", sys.stderr)
