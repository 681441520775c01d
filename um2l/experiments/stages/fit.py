"""Fit one method to a block of cases, and store what it learned."""

import pkgutil
from pathlib import Path

from um2l.experiments.methods import Method
from um2l.experiments.records import Tree, read_cases, write_record


def run(
    cases: Path,
    runs: Path,
    function: str,
    dataset: str,
    method: str,
    estimator: str,
    options: Tree,
    sweep: Tree | None,
    threads: int,
) -> None:
    fit = pkgutil.resolve_name(function)
    given = {seed: case.given for (_, seed), case in read_cases([cases]).items()}
    learned: Tree = {}
    for name, arguments in _variants(method, options, sweep).items():
        learned[name] = {}
        for seed in given:
            print(f"Fitting {name} to {dataset}, seed {seed}", flush=True)
            learned[name][str(seed)] = fit(given[seed], Method(estimator, arguments, seed, threads))
    settings = {"estimator": estimator, "options": options, "sweep": sweep, "seeds": list(given)}
    write_record(runs, {"dataset": dataset, "methods": learned}, settings, [cases])


def _variants(method: str, options: Tree, sweep: Tree | None) -> dict[str, Tree]:
    """A sweep stands for one method for each value, named `method@value`."""
    if sweep is None:
        return {method: options}
    return {f"{method}@{value}": options | {sweep["option"]: value} for value in sweep["values"]}
