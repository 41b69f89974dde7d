"""``python -m symlearn`` is the ``symlearn`` command."""

from .cli import main

if __name__ == "__main__":
    raise SystemExit(main())
