"""Papers that are linked if they share a subject: a network, with the truth behind its links."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from um2l.datasets.networks import network, read_subjects
from um2l.datasets.themes import make_themed_texts

_WITH_TWO_SUBJECTS, _OFF_SUBJECT = 0.2, 0.15


def read_papers(files: Sequence[Path]) -> dict[str, Any]:
    """AAAI's network, with `subjects`, (papers, subjects), and their `names`."""
    subjects = pd.read_csv(files[0], encoding_errors="replace")["groups"].str.get_dummies("\n")
    return read_subjects(files) | {"subjects": subjects.to_numpy(bool), "names": list(subjects)}


def make_papers(n_papers: int = 180, *, random_state: Any = None) -> dict[str, Any]:
    """The same from themed texts. Some papers have two, and some have the text of another paper."""
    rng = np.random.default_rng(random_state)
    themed = make_themed_texts(2 * n_papers, random_state=rng)
    texts, own = np.array(themed["texts"], object), np.eye(len(themed["classes"]), dtype=bool)
    papers, subjects = texts[:n_papers], own[themed["y"][:n_papers]]
    twofold = np.flatnonzero(rng.random(n_papers) < _WITH_TWO_SUBJECTS)
    second = n_papers + rng.choice(n_papers, len(twofold), replace=False)
    papers[twofold] += " " + texts[second]
    subjects[twofold] |= own[themed["y"][second]]
    strays = np.flatnonzero(rng.random(n_papers) < _OFF_SUBJECT)
    papers[strays] = rng.permutation(papers[strays])
    linked = network(pd.DataFrame({"abstract": papers}), np.argwhere(subjects @ subjects.T))
    return linked | {"subjects": subjects, "names": themed["classes"]}
