"""Refit a study's model without one fold of its items."""

from contextlib import suppress
from pathlib import Path

from um2l.estimators.persistence import load_model
from um2l.estimators.review.folds import Dealer


def run(whole: Path, refit: Path, number: int, n_folds: int, threads: int) -> None:
    """A fold that cannot be fitted leaves an empty file, and the review says why."""
    model = None
    with suppress(ValueError):
        model = Dealer(load_model(whole).set_params(n_jobs=threads), n_folds).refit(number)
    if model is None:
        refit.touch()
    else:
        model.save(refit)
