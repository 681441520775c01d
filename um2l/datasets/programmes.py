"""Conference programmes: each paper's title and abstract, and the session that it was in."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd


def read_programmes(files: Sequence[Path], renamed: Mapping[str, str]) -> dict[str, Any]:
    """`texts` and classes `y`, from records of four lines: title, address, session, abstract.

    A session's parts, which are numbered or named in brackets, make one class.
    """
    texts, sessions = [], []
    for file in files:
        for record in file.read_text("utf-8").strip().split("\n\n"):
            title, _, session, abstract = record.split("\n")
            session = re.split(r"&nbsp;| \(", session)[0]
            texts.append(f"{title}. {abstract}")
            sessions.append(renamed.get(session, session))
    y, classes = pd.factorize(pd.Series(sessions), sort=True)
    return {"texts": texts, "y": y, "classes": list(classes)}
