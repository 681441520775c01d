"""All that is said of a model's reasons, beyond their parameters."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from um2l.estimators.review.confirming import confirmed_by
from um2l.estimators.review.folds import Dealer, Fold, fold_on_training_items
from um2l.estimators.review.importance import importances_of
from um2l.estimators.review.scoring import held_out_scores
from um2l.estimators.review.sentences import group_sentence, listed, metric_sentence
from um2l.fitting.fitted import Fitted
from um2l.fitting.geometry.link import LinkGeometry
from um2l.kernels.arrays import Array
from um2l.kernels.threads import use_threads

FOLDS = 3
POPULARITY_DRIVES = 0.75
_MOST_LINKS = 5_000
_FEW_TESTED = 50
#: A column is one of a reason's main ones if it has this much of the first one's importance.
_MAIN = 0.05


@dataclass(frozen=True, eq=False)
class Review:
    """The arrays have a row for each reason. `held_out` has any scores on unseen items.

    `popularity` is its share of what makes the links likelier than other pairs.
    """

    shares: Array
    importances: Array
    confirmed: Array
    sentences: list[str]
    popularity: float
    held_out: list[dict[str, Any]]
    notes: list[str]


def review_of(
    model: Any,
    n_folds: int = FOLDS,
    progress: bool = False,
    refits: Mapping[int, Any] | None = None,
) -> Review:
    """Made once and kept. With no folds, nothing is confirmed and nothing is held out.

    `refits` are those of a `Dealer` that were made elsewhere, by their numbers.
    """
    check_is_fitted(model)
    fitted: Fitted = model.fitted_
    if "review" not in fitted.found_later:
        can_refit = len(fitted.table) and (fitted.judgements or fitted.labels is not None)
        with use_threads(model.n_jobs), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the whole fit has said what matters
            review = (
                _reviewed(model, n_folds, progress, refits or {})
                if can_refit
                else _by_weights(fitted)
            )
        fitted.found_later["review"] = review
    found: Review = fitted.found_later["review"]
    return found


def _reviewed(model: Any, n_folds: int, progress: bool, refits: Mapping[int, Any]) -> Review:
    fitted: Fitted = model.fitted_
    folds: list[Fold] = []
    notes, held_out, confirmed = [], [], np.zeros(fitted.n_reasons, bool)
    try:
        dealer = Dealer(model, max(n_folds, 1))
        for number in tqdm(
            range(n_folds), "Testing on unseen items", leave=False, disable=not progress
        ):
            if (refit := refits[number] if number in refits else dealer.refit(number)) is not None:
                folds.append(dealer.fold(number, refit))
        if n_folds and len(folds) < 2:
            notes.append("There is too little data to test on items that are held out.")
    except ValueError as error:  # a small fold can fail where the whole table did not
        folds.clear()
        notes.append(f"There is no held-out score, because a fold could not be fitted: {error}")
    is_tested = len(folds) >= 2
    importances = importances_of(folds if is_tested else [fold_on_training_items(model)])
    if is_tested:
        held_out.append(scores := held_out_scores(folds))
        shares = ranking(fitted, importances).to_numpy()
        confirmed = confirmed_by(folds, shares, scores["model_is"]["chance"] == "better")
        if scores["n_tested"] < _FEW_TESTED:
            notes.append(f"The held-out scores are rough: they rest on {scores['n_tested']} cases.")
    links = sample_links(fitted)
    pairs = links[["first", "second"]].to_numpy()
    popularity = _popularity(fitted, pairs)
    sentences = _sentences(fitted, importances, links, _dealt_anew(fitted, pairs))
    if popularity > POPULARITY_DRIVES:
        sentences[0] += "; but popularity drives the links"
    return Review(_shares(fitted), importances, confirmed, sentences, popularity, held_out, notes)


def _shares(fitted: Fitted) -> Array:
    of_groups = fitted.groups.shares if fitted.groups else np.empty(0)
    return np.append(fitted.reason_shares * (1 - of_groups.sum()), of_groups)


def _by_weights(fitted: Fitted) -> Review:
    """With no items to go by, all that is known is which columns the metrics weigh."""
    names = fitted.table.names
    weights = fitted.geometry.column_weights(len(names))
    sentences = [f"alike in {listed(main_columns(pd.Series(row, names)), 4)}" for row in weights]
    sentences += map(group_sentence, fitted.groups.names if fitted.groups else ())
    shares = _shares(fitted)
    unknown, unconfirmed = np.full((len(shares), len(names)), np.nan), np.zeros(len(shares), bool)
    return Review(shares, unknown, unconfirmed, sentences, 0.0, [], [])


def main_columns(importances: pd.Series) -> list[str]:
    """The columns that matter to one reason, the most important first."""
    used = importances[importances > 0].sort_values(ascending=False, kind="stable")
    return [name for name, value in used.items() if value >= _MAIN * used.max()]


def ranking(fitted: Fitted, importances: Array) -> pd.DataFrame:
    """Each column's share of each metric's importance; or of its weight, if none has any."""
    weights = fitted.geometry.column_weights(len(fitted.table.names))
    own = np.nan_to_num(importances[: len(weights)])
    ranked = np.where(own.any(axis=1, keepdims=True), own, weights)
    return pd.DataFrame(normalize(ranked, "l1"), columns=fitted.table.names)


def sample_links(fitted: Fitted) -> pd.DataFrame:
    """Some training links: positions `first` and `second`, `distance`, `metric` and `reason`."""
    rng, n_items, given = np.random.default_rng(0), len(fitted.kept_items()), fitted.judgements
    if given is not None:
        links = given.rows[:, :2] if given.links is None else given.rows[given.links]
    else:  # a classifier links each item to near ones of its class
        asked, metrics = rng.permutation(n_items)[:1000], list(range(len(fitted.reason_shares)))
        near = fitted.item_search.nearest(asked, min(3, n_items - 1), metrics)[1]
        links = np.column_stack([asked.repeat(near.shape[1]), near.ravel()])
        if fitted.labels is not None:
            links = links[fitted.labels[links[:, 0]] == fitted.labels[links[:, 1]]]
    links = np.sort(rng.permutation(links[links[:, 0] != links[:, 1]])[:_MOST_LINKS])
    sample = pd.DataFrame(links, columns=["first", "second"]).drop_duplicates()
    if sample.empty:
        return sample.assign(distance=0.0, metric=0, reason=0)
    distances, nearest, reasons = fitted.deciding(fitted.table, sample.to_numpy())
    return sample.assign(distance=distances, metric=nearest, reason=reasons)


def _dealt_anew(fitted: Fitted, links: Array) -> Array:
    """The same items with other partners, which keeps all that is popularity and nothing else."""
    rng = np.random.default_rng(0)
    ends = links if fitted.table.is_other is not None else rng.permuted(links, axis=1)
    return np.column_stack([ends[:, 0], rng.permutation(ends[:, 1])])


def _sentences(fitted: Fitted, importances: Array, links: pd.DataFrame, random: Array) -> list[str]:
    sentences = []
    for k, columns in ranking(fitted, importances).iterrows():
        if fitted.labels is not None:  # how near its neighbours are says only how many rows it has
            sentences.append(f"alike in {listed(main_columns(columns), 4)}")
            continue
        own = links[
            links["reason" if (links["reason"] == k).sum() >= _FEW_TESTED else "metric"] == k
        ]
        # Where a rule holds, the links beyond its reach are noise, and say nothing of it.
        within = own[own["distance"] ** 2 <= 2 * fitted.margin_threshold]
        own = within if fitted.is_likelihood and 3 * len(within) > 2 * len(own) else own
        pairs = own[["first", "second"]].to_numpy()
        sentences.append(
            metric_sentence(
                fitted.table, main_columns(columns) or columns.index[:1].tolist(), pairs, random
            )
        )
    if not fitted.context.has_features:
        sentences = ["a similar position, which is learned from the judgements alone"]
    return sentences + [
        group_sentence(terms) for terms in (fitted.groups.names if fitted.groups else ())
    ]


def _popularity(fitted: Fitted, links: Array) -> float:
    if not isinstance(fitted.geometry, LinkGeometry) or not fitted.geometry.terms.is_used:
        return 0.0
    rng = np.random.default_rng(0)
    random = np.column_stack([rng.choice(fitted.table.side(side), _MOST_LINKS) for side in (0, 1)])
    means = []
    for pairs in (random, _dealt_anew(fitted, links), links):
        scene, pairs = fitted.scene_for(fitted.table, pairs)
        means.append(np.mean(scene.items.by_columns(pairs) + np.nansum(scene.own[pairs], axis=1)))
    return float(np.clip((means[1] - means[0]) / max(means[2] - means[0], 1e-9), 0, 1))
