"""The circles' scores, with and without spreading along the friendships."""

from typing import Literal

from um2l.experiments.results import Results
from um2l.experiments.table import Table
from um2l.experiments.verdicts import verdict

fit_time = Results.fit_time

_BER = "Class balanced error rate of the circles; chance is 0.5."
_F1 = "F1 of the circles."
_SPREAD = "Every method's circles are spread along the friendships."
_PLAIN = "Circles are as each method gives them, without spreading."
_INPUTS = (
    "KM and SP cluster the profiles (SP's width is chosen on the friendships), graph spectral sees "
    "the friendships alone, and the others see both. UM2L on profiles fits the paper's margin "
    "objective; the circles of our defaults are their groups. All are told the number of circles, "
    "but for the column that says otherwise. It may give more, and spare ones cost it nothing."
)


def ber(results: Results) -> Table:
    return _table(results, "ber", f"{_BER} {_SPREAD}", "min")


def f1(results: Results) -> Table:
    return _table(results, "f1", f"{_F1} {_SPREAD}", "max")


def plain_ber(results: Results) -> Table:
    return _table(results, "plain_ber", f"{_BER} {_PLAIN}", "min")


def plain_f1(results: Results) -> Table:
    return _table(results, "plain_f1", f"{_F1} {_PLAIN}", "max")


def count(results: Results) -> Table:
    caption = "The number of circles that each method gives, without the empty ones."
    return results.compare("circles", results.plain_methods(), caption, best=None, digits=1)


def _table(results: Results, measure: str, subject: str, best: Literal["min", "max"]) -> Table:
    methods = results.plain_methods()
    rivals = [name for name in methods if not name.startswith(("um2l", "defaults"))]
    caption = f"{subject} {_INPUTS} {verdict(results, measure, 'defaults', rivals, best)}"
    return results.compare(measure, methods, caption, best)
