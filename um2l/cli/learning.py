"""`um2l fit` and `um2l report`, the commands that write files."""

import logging
import os
import shlex
import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from um2l import load_model
from um2l.cli.messages import printable, tell
from um2l.estimators.persistence import is_model_file
from um2l.estimators.review.sentences import listed
from um2l.evaluation.summary import summary_of
from um2l.experiments.study import Study, run_study
from um2l.report.page import is_report_file, write_report

# Only a file that um2l wrote, and of the same kind, is ever replaced.
_IS_OURS = {"model": is_model_file, "report": is_report_file}
_GROUPS_SHOWN = 8


def fit(arguments: Namespace) -> None:
    """Run a study, save its model and print what it found."""
    chosen = {
        "n_metrics": arguments.n_metrics,
        "alpha": arguments.alpha,
        "rank": arguments.rank,
        "n_jobs": arguments.jobs,
    }
    study = Study(
        items=arguments.items,
        other_items=arguments.other_items,
        id=arguments.id,
        other_id=arguments.other_id,
        label=arguments.label,
        pairs=arguments.pairs,
        triplets=arguments.triplets,
        roles=dict(arguments.roles),
        skip_unknown=arguments.skip_unknown,
        ignore=arguments.ignore,
        categories=arguments.category,
        column_kinds=dict(arguments.kind),
        missing=arguments.missing,
        label_separator=arguments.label_separator,
        decimal=arguments.decimal,
        dates=arguments.dates,
        folds=arguments.folds,
        seed=arguments.seed,
        model={name: value for name, value in chosen.items() if value is not None},
    )
    _check_output(arguments.output, "model", study.files)
    if arguments.report:
        _check_output(arguments.report, "report", [*study.files, Path(arguments.output)])

    model = run_study(study, progress=sys.stderr.isatty())
    if arguments.no_items and hasattr(model, "n_neighbors_"):
        tell(
            "note: Its items cast a classifier's votes, so with --no-items it predicts no classes."
        )
    logging.getLogger("um2l").addHandler(logging.NullHandler())  # the summary says what it holds
    model.save(arguments.output, include_items=not arguments.no_items)
    if arguments.report:
        write_report(load_model(arguments.output), arguments.report)
    for line in (*_summary(model), "", *_next_steps(arguments)):
        print(printable(line))


def report(arguments: Namespace) -> None:
    """Write the report of a saved model."""
    _check_output(arguments.output, "report", [Path(arguments.model)])
    model = load_model(arguments.model)
    write_report(model, arguments.output)
    shown = " It shows ids and values of your items." if len(model.table_) else ""
    print(printable(f"Wrote {arguments.output}.{shown}"))


def _check_output(name: str, kind: str, others: list[Path]) -> None:
    """Refuse, before any work, a path that cannot be written or holds something else."""
    path = Path(name)
    if any(path.resolve() == other.resolve() for other in others):
        raise ValueError(f"{name} is named twice: give the {kind} a file of its own.")
    folder = path.resolve().parent
    if not folder.is_dir():
        raise ValueError(f"Cannot write {name}: the folder {folder} does not exist.")
    if not os.access(folder, os.W_OK):
        raise ValueError(f"Cannot write {name}: the folder {folder} is read-only.")
    if path.exists() and not (path.is_file() and (not path.stat().st_size or _IS_OURS[kind](path))):
        raise ValueError(
            f"{name} exists and is not a um2l {kind}: choose another name, or delete it."
        )


def _summary(model: Any) -> Iterator[str]:
    findings = summary_of(model)
    yield f"{findings.headline}, from {findings.learned_from}."
    yield ""
    metrics = [reason for reason in findings.reasons if reason.kind == "metric"]
    groups = findings.reasons[len(metrics) :]
    # Groups that no column names all have one sentence, which is said once.
    shown = (
        metrics
        + [
            group
            for at, group in enumerate(groups)
            if all(group.sentence != earlier.sentence for earlier in groups[:at])
        ][:_GROUPS_SHOWN]
    )
    for reason in shown:
        start = f"  Reason {reason.number:<2} {reason.share:4.0%} of links  "
        doubt = " (unconfirmed)" if findings.scores and not reason.confirmed else ""
        yield from textwrap.wrap(
            reason.sentence + doubt, 96, initial_indent=start, subsequent_indent=" " * len(start)
        )
    if n_more := len(findings.reasons) - len(shown):
        share = 1 - sum(reason.share for reason in shown)
        more = f"{n_more} more group{'s' * (n_more > 1)}"
        yield f"  The report lists {more}, with {share:.0%} of links."
    if findings.important:
        shares = [f"{name} ({share:.0%})" for name, share in findings.important.items()]
        yield ""
        yield from textwrap.wrap(f"Most is lost without {listed(shares, 8)}.", 96)
    if findings.scores:
        yield ""
        yield f"{findings.meaning}:"
        for score in findings.scores:
            yield f"  {score.method:<20}{score.text:>6}"
    yield ""
    yield from textwrap.wrap(findings.verdict, 96)
    if findings.notes:
        yield ""
    for note in findings.notes:
        yield from textwrap.wrap(note, 96, initial_indent="- ", subsequent_indent="  ")


def _next_steps(arguments: Namespace) -> Iterator[str]:
    held = "no items' rows" if arguments.no_items else "your items' rows (--no-items omits them)"
    yield f"Wrote {arguments.output}, which holds {held}."
    if arguments.report:
        yield f"Wrote {arguments.report}."
    else:
        page = Path(arguments.output).with_suffix(".html")
        yield f"Next: {shlex.join(['um2l', 'report', arguments.output, '-o', str(page)])}"
