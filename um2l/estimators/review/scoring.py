"""How well a fold's model does, beside a likeness that needs no learning, and guessing."""

from typing import Any

import numpy as np
from scipy.stats import rankdata
from sklearn.base import clone

from um2l.comparing import compare
from um2l.estimators.review.folds import Fold
from um2l.fitting.context.network import is_matching
from um2l.fitting.links.plain import plain_geometry
from um2l.kernels.arrays import Array

_FEWEST_CASES = 10  # a handful agree by luck
# A penalty this strong holds M at the identity, to float32's precision.
_OVERWHELMING_ALPHA = 1e9


def held_out_scores(folds: list[Fold]) -> dict[str, Any]:
    """Each method's mean in each fold, and whether the model is clearly better over all cases."""
    whole = folds[0].whole
    plain = None
    if whole.labels is None and whole.context.has_features:
        plain = plain_geometry(whole.table, np.random.default_rng(0))
    if whole.labels is not None:
        measure, by_fold = "balanced accuracy", [_of_classes(fold) for fold in folds]
    elif whole.given.links is None:
        measure, by_fold = "triplets right", [_of_triplets(fold, plain) for fold in folds]
    elif whole.is_links_only or whole.table.is_other is not None:
        search = plain and plain.search_among(whole.table)
        given = whole.given
        is_one = is_matching(given.rows[given.links])  # then any list of ten holds the match
        measure, length = ("likeliest match", 1) if is_one else ("ten likeliest", 10)
        by_fold = [_of_lists(fold, search, length) for fold in folds]
    else:
        measure, by_fold = "likeliest pairs", [_of_pairs(fold, plain) for fold in folds]
    cases = {name: np.concatenate([part[name] for part in by_fold]) for name in by_fold[0]}
    return {
        "measure": measure,
        "n_tested": len(cases["model"]),
        "folds": {name: [float(part[name].mean()) for part in by_fold] for name in cases},
        "model_is": {
            name: compare(cases["model"], cases[name])
            if len(cases[name]) >= _FEWEST_CASES
            else "unclear"
            for name in cases.keys() & {"euclidean", "chance"}
        },
    }


def _of_classes(fold: Fold) -> dict[str, Array]:
    """Every class counts alike, both in the score and when the votes are read."""
    labels, held = np.asarray(fold.whole.labels), fold.held
    kept, sizes = np.delete(np.arange(len(labels)), held), np.bincount(labels)
    weights = 1 / sizes[labels[held]]
    weights /= weights.mean()
    twin = euclidean_twin(fold.model).fit(fold.table.take(kept), labels[kept])

    def right(model: Any) -> Array:
        votes = model.predict_proba(fold.table.take(held)) / sizes[model.classes_]
        return np.asarray(weights * (model.classes_[votes.argmax(axis=1)] == labels[held]))

    return {"model": right(fold.model), "euclidean": right(twin), "chance": weights / len(sizes)}


def euclidean_twin(model: Any) -> Any:
    """An unfitted copy whose one metric is Euclidean on the standardised features."""
    return clone(model).set_params(
        n_metrics=1,
        loss="smooth_hinge",
        similarity="ads",
        penalty="identity",
        alpha=_OVERWHELMING_ALPHA,
        rank="diagonal",
        solver="annealed",
        solver_options=None,
    )


def _of_triplets(fold: Fold, plain: Any) -> dict[str, Array]:
    margins = {"model": fold.model.decision_function(fold.asked, items=fold.table)}
    if plain:
        near, far = plain.closest(fold.whole.table, fold.asked.as_pairs().rows)[0].reshape(2, -1)
        margins["euclidean"] = far - near
    margins["chance"] = np.zeros(len(fold.asked))
    return {name: (np.sign(each) + 1) / 2 for name, each in margins.items()}  # a tie counts half


def _of_pairs(fold: Fold, plain: Any) -> dict[str, Array]:
    """Whether each link is among the likeliest pairs, taking as many as there are links."""
    links = np.asarray(fold.asked.links)
    scores = {"model": fold.model.decision_function(fold.asked, items=fold.table)}
    if plain:
        scores["euclidean"] = -plain.closest(fold.whole.table, fold.asked.rows)[0]
    scores["chance"] = np.zeros(len(links))

    def taken(values: Array) -> Array:
        first, last = (rankdata(-values, method)[links] for method in ("min", "max"))
        return np.asarray(((links.sum() + 1 - first) / (last + 1 - first)).clip(0, 1))

    return {name: taken(values) for name, values in scores.items()}


def _of_lists(fold: Fold, plain: Any, length: int) -> dict[str, Array]:
    """For held items that have links, the share of their likeliest few that are among them."""
    table, graph = fold.table, fold.links
    degrees, n_partners = np.diff(graph.indptr), len(table.side(1)) - (table.is_other is None)
    asked, firsts = np.unique(fold.listed[:, 0], return_index=True)
    listed = fold.listed if length > 1 else fold.listed[firsts]
    found = {"model": listed}
    if plain:
        near = plain.nearest(asked, min(length, n_partners), [0])[1]
        found["euclidean"] = np.column_stack([asked.repeat(near.shape[1]), near.ravel()])
    hits = {
        name: np.bincount(pairs[:, 0], graph[pairs[:, 0], pairs[:, 1]], len(table))[asked]
        for name, pairs in found.items()
    }
    hits["chance"] = degrees[asked] * min(1, length / n_partners)
    if length > 1:
        hits["possible"] = degrees[asked].clip(max=length)
    return {name: counts / length for name, counts in hits.items()}
