"""Table 2 of the TPAMI supplement, its fit times, and the check on the choice of solver."""

from um2l.experiments.results import Results
from um2l.experiments.table import Table


def error(results: Results) -> Table:
    methods = _on_every_seed(results)
    caption = (
        "Test error (TPAMI supplement, Table 2), on stratified splits that hold out "
        f"{results.cases['test_share']:.0%} of the rows. {_name_solvers(results, methods)}"
    )
    return results.compare("error", methods, caption)


def fit_time(results: Results) -> Table:
    methods = _on_every_seed(results)
    return results.fit_time(methods, _name_solvers(results, methods))


def solvers(results: Results) -> Table:
    """The methods that differ from another in their solver alone, on the seeds that they share."""
    rest = {
        name: {**method["options"], "solver": None}
        for name, method in results.methods.items()
        if "solver" in method["options"]
    }
    methods = [name for name in rest if list(rest.values()).count(rest[name]) > 1]
    if not methods:
        raise ValueError("No two methods in ablation.methods differ in their solver alone.")
    caption = f"Test error of one model under different solvers. {_name_solvers(results, methods)}"
    return results.compare("error", methods, caption)


def _on_every_seed(results: Results) -> list[str]:
    counts = {name: len(results.seeds([name])) for name in results.plain_methods()}
    return [name for name, count in counts.items() if count == max(counts.values())]


def _name_solvers(results: Results, methods: list[str]) -> str:
    users: dict[str, list[str]] = {}
    for name in methods:
        if solver := results.methods[name]["options"].get("solver"):
            users.setdefault(solver, []).append(results.label(name))
    if len(users) == 1:
        return f"Solver of the paper's variants: {next(iter(users))}."
    return " ".join(f"Solver of {', '.join(labels)}: {name}." for name, labels in users.items())
