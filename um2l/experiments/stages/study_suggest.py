"""Suggest links for one block of a study's items."""

from pathlib import Path

import numpy as np

from um2l.estimators.persistence import load_model
from um2l.files.answers import write_csv
from um2l.files.atomic import atomic_path


def run(whole: Path, block: Path, number: int, n_blocks: int, n_links: int, threads: int) -> None:
    """Only the first block has a header, so that the files can be joined as they are."""
    model = load_model(whole).set_params(n_jobs=threads)
    if not hasattr(model, "suggest"):
        raise ValueError("Only a study of links has suggestions: leave that setting out.")
    ids = model.item_ids_[np.array_split(model.table_.side(0), n_blocks)[number]]
    with atomic_path(block) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        for at, found in enumerate(model.suggest_in_blocks(ids, n_links)):
            write_csv(found.assign(reason=found["reason"] + 1), file, header=not (number or at))
