"""The Markdown page of a replication."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from um2l.experiments.replication import (
    ablation,
    applications,
    classification,
    convergence,
    links,
    metric_count,
    patterns,
    views,
)
from um2l.experiments.replication.claims import NOT_REPRODUCED, NOT_TESTABLE, REPRODUCED
from um2l.experiments.results import Results
from um2l.experiments.table import Table, markdown_text

CLAIMS = {
    "ablation": ablation.CLAIMS,
    "patterns": patterns.CLAIMS,
    "views": views.CLAIMS,
    "convergence": convergence.CLAIMS,
    "classification": classification.CLAIMS,
    "metric_count": metric_count.CLAIMS,
    "circles": applications.CIRCLES,
    "named_reasons": applications.NAMED_REASONS,
    "topics": applications.TOPICS,
    "weak_labels": applications.WEAK_LABELS,
    "hidden_links": links.HIDDEN_LINKS,
    "matching": links.MATCHING,
}
_OUTCOMES = (REPRODUCED, NOT_REPRODUCED, NOT_TESTABLE)
_INTRODUCTION = """\
# Results

`make paper ARGS="all replication"` writes this page from the scores of `config/paper.yaml`; do not
edit it. Each claim of the paper's two supplements, cited by section, is judged by the rule beside
it. The rules are ours, and are in `um2l/experiments/replication`. Where a rule or a caption calls
one of our runs better or worse than another, a two-sided paired t-test at 5% says so.

The main paper was not available to us, and the supplements leave much of their protocol unsaid:
[workflow.md](workflow.md#targets) has our choices, and [margin.md](margin.md) our departures from
the printed method. The comparison methods are our own implementations, except for scikit-learn's
NCA. The run's `results/index.html` has the other tables and all figures.\
"""


class Section(NamedTuple):
    regenerates: str
    results: Results
    tables: Sequence[Table]


def write_page(sections: Mapping[str, Section], machines: Sequence[str]) -> str:
    overview, body = [], []
    for name, (regenerates, results, tables) in sections.items():
        verdicts = [(claim, claim.judge(results)) for claim in CLAIMS.get(name, [])]
        counts = Counter(verdict.outcome for _, verdict in verdicts)
        seeds = results.scores.groupby("dataset")["seed"].nunique().min()  # a small set has more
        size = [len(results.datasets), seeds, _minutes(results)]
        overview.append([f"[{name}](#{name})", *(counts[key] for key in _OUTCOMES), *size])
        body += [f"## {name}", markdown_text(regenerates)]
        rows = [
            [markdown_text(f"{claim.statement} ({claim.source})"), f"**{end}**", markdown_text(why)]
            for claim, (end, why) in verdicts
        ]
        if rows:
            body.append(_grid(["Claim", "Verdict", "Rule and evidence"], rows))
        body += [table.to_markdown().strip() for table in tables]

    headers = ["Experiment", *map(str.capitalize, _OUTCOMES), "Data sets", "Seeds", "Minutes"]
    head = [_INTRODUCTION, _grid(headers, overview)]
    head.append(f"Minutes are the fits' processor time, on: {markdown_text('; '.join(machines))}.")
    if absent := [name for name in CLAIMS if name not in sections]:
        head.append(f"Not run, so not judged: {', '.join(f'`{name}`' for name in absent)}.")
    return "\n\n".join(head + body) + "\n"


def _minutes(results: Results) -> str:
    scores = results.scores
    return f"{scores.loc[scores['measure'] == 'fit_seconds', 'value'].sum() / 60:.1f}"


def _grid(headers: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [headers, ["---"] * len(headers), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
