"""`python -m um2l` is the `um2l` command."""

from um2l.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
