"""Text for the terminal."""

import re
import sys


def printable(text: str) -> str:
    """One line, in which a user's cell cannot move the cursor or change the colours."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def tell(message: str) -> None:
    """Write one line to standard error, which keeps standard output for results."""
    print(f"um2l: {printable(message)}", file=sys.stderr)
