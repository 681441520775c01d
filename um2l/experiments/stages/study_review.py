"""Test a study's model by the refits of its folds."""

from collections.abc import Sequence
from pathlib import Path

from um2l.estimators.persistence import load_model
from um2l.experiments.study import with_review


def run(whole: Path, model: Path, threads: int, refits: Sequence[Path] = ()) -> None:
    made = {number: load_model(path) for number, path in enumerate(refits) if path.stat().st_size}
    with_review(load_model(whole).set_params(n_jobs=threads), len(refits), refits=made).save(model)
