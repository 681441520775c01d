"""Fit the model of a study to all its data."""

from pathlib import Path

from um2l.experiments.records import Tree
from um2l.experiments.study import Study, fit_study


def run(files: list[Path], model: Path, settings: Tree, threads: int) -> None:
    """`settings` names the `files` too, with their sheets."""
    options = {"n_jobs": threads} | settings.get("model", {})
    fit_study(Study(**settings | {"model": options})).save(model)
