"""A model's groups: who is in each, what their members share, and which new items belong."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit, rel_entr
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from um2l.columns.base import FEWEST_HOLDERS
from um2l.columns.table import TypedTable
from um2l.columns.terms import UNREADABLE, quartiles_of, terms_of
from um2l.fitting.groups.memberships import GroupFit
from um2l.fitting.links.pruning import price_of
from um2l.kernels.arrays import Array

_MOST_ROWS, _MOST_TERMS = 10_000, 20_000
_RIDGE = 3.0
_TERMS_IN_A_NAME, _TELLING_TERMS = 5, 30


@dataclass(frozen=True, eq=False)
class Groups:
    """A pair expects `strengths` of one item times those of the other links from a group, and
    `scale` times its chance under the metrics from those.

    `telling` scores the terms that set each group's members apart. For a new item, the `terms` with
    their `holders` and `coefficients` give a score that is added to the log odds `levels`; a
    member has the `usual` strength.
    """

    strengths: Array
    scale: float
    shares: Array
    telling: list[dict[str, float]]
    quartiles: list[dict[str, list[float]]]
    terms: list[str]
    holders: Array
    rarities: Array
    coefficients: Array
    levels: Array
    usual: Array

    @classmethod
    def of(cls, fit: GroupFit, table: TypedTable, scale: float) -> Self:
        """`table` has the items of the `fit`, or none of their columns if they have no features."""
        rows = np.flatnonzero(has_strength(fit.strengths))
        rows = rows[:: len(rows) // _MOST_ROWS + 1]
        strengths, table = fit.strengths[rows], table.take(rows)
        usual = (strengths**2).sum(axis=0) / strengths.sum(axis=0)
        members = (strengths / usual).clip(max=1)
        quartiles = quartiles_of(table)
        found = terms_of(table, quartiles)
        holders = (found.held > 0).sum(axis=0)
        kept = np.argsort(-holders, kind="stable")[: min(_MOST_TERMS, np.sum(holders > 1))]
        terms, held, holders = found.names[kept], found.held[:, kept], holders[kept]
        rarities = 1 + np.log(len(rows) / holders)
        coefficients, levels = np.zeros((len(terms), len(usual))), np.log(members.mean(axis=0))
        if len(terms):
            weighted = _weighted(held, rarities)
            coefficients = Ridge(_RIDGE).fit(weighted, members).coef_.reshape(len(usual), -1).T
            # The fit flatters its own rows, so a new item's score spreads about half as far.
            coefficients = coefficients / ((weighted @ coefficients).std(axis=0) / 2 + 1e-9)
            levels = levels - (weighted @ coefficients).mean(axis=0)
        telling = _telling(terms, held, holders, members)
        predictor = terms.tolist(), holders, rarities, coefficients.astype(np.float32), levels
        return cls(fit.strengths, scale, fit.shares, telling, [quartiles], *predictor, usual)

    def __len__(self) -> int:
        return len(self.usual)

    @property
    def names(self) -> list[list[str]]:
        return [list(terms)[:_TERMS_IN_A_NAME] for terms in self.telling]

    def strengths_in(self, table: TypedTable, training: Array) -> Array:
        """Of the table's rows, given their `training` positions. Where no link shows, predicted."""
        strengths = np.vstack([self.strengths, np.zeros(len(self))])[training]
        if len(unknown := np.flatnonzero(~has_strength(strengths))) and self.terms:
            held = terms_of(table.take(unknown), self.quartiles[0]).among(pd.Index(self.terms))
            scores = _weighted(held, self.rarities) @ self.coefficients
            is_told = np.array([bool(terms) for terms in self.telling])  # else only links show it
            strengths[unknown] = is_told * self.usual * expit(self.levels + scores)
        return strengths

    def without_items(self) -> Self:
        kept = self.holders >= FEWEST_HOLDERS
        return replace(
            self,
            strengths=self.strengths[:0],
            terms=np.array(self.terms, object)[kept].tolist(),
            **{name: getattr(self, name)[kept] for name in ("holders", "rarities", "coefficients")},
        )


def has_strength(strengths: Array) -> Array:
    return np.asarray(strengths.max(axis=1) > 1e-6)


def _weighted(held: sparse.csr_array, rarities: Array) -> sparse.csr_array:
    values = (1 + np.log(held.data)) * rarities[held.indices]
    return normalize(sparse.csr_array((values, held.indices, held.indptr), held.shape))


def _telling(
    terms: pd.Index, held: sparse.csr_array, holders: Array, members: Array
) -> list[dict[str, float]]:
    """For each group, the terms that are so much commoner in it that chance is ruled out."""
    # Beside the members of any group, or every group would be named for what its hubs have.
    sizes, busy = members.sum(axis=0), members.sum(axis=1)
    hits = (held > 0).T @ np.column_stack([members, busy[:, None] - members])
    sizes = np.append(sizes, busy.sum() - sizes)
    rates = (hits / sizes.clip(1e-9)).clip(0, 1)
    overall = ((held > 0).T @ busy / busy.sum()).astype(float).clip(1e-9, 1 - 1e-9)[:, None]
    inside, outside = np.hsplit(
        sizes * (rel_entr(rates, overall) + rel_entr(1 - rates, 1 - overall)), 2
    )
    is_readable = (holders >= FEWEST_HOLDERS) & ~terms.str.startswith(UNREADABLE)
    surprises = (inside + outside) * (np.hsplit(rates, 2)[0] > overall) * is_readable[:, None]
    # One term must earn the whole price. Several may each earn half, and the rest together.
    bar = price_of(1, is_readable.sum() + 1) / 2
    surprises *= (surprises - bar).clip(0).sum(axis=0) > bar
    # A word that says what a text is about is rare, and repeated where it occurs at all.
    repeats = (held.sum(axis=0) / holders)[:, None]
    scores = np.where(surprises > bar, surprises * repeats * -np.log(overall), 0)
    best = np.argsort(-scores, axis=0, kind="stable")[:_TELLING_TERMS]
    return [
        {terms[at]: float(scores[at, k]) for at in own if scores[at, k] > 0}
        for k, own in enumerate(best.T)
    ]
