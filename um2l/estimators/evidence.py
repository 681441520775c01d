"""A pair's log odds as a sum of parts."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import exprel, logit

from um2l.fitting.geometry.link_costs import costs_of
from um2l.fitting.scene import Scene
from um2l.kernels.arrays import Array

_MOST_NAMES = 3


def evidence_of(scene: Scene, pairs: Array, calibration: list[float]) -> pd.DataFrame:
    """Each part is counted from a typical pair.

    The odds of the reasons add up, so a column's part is its saving in cost, times the share that
    its reason has of the odds on the way from that pair to this one.
    """
    model, items, context = scene.model, scene.items, scene.fitted.context
    reasons, comparisons = model.reasons, model.comparisons
    usual = reasons.biases - model.usual.sum(axis=1)
    start, logs = np.logaddexp.reduce(usual, initial=reasons.leak), items.log_sums(pairs)
    if not context.has_features:
        start = logit(scene.fitted.network.degrees.mean() / len(scene.table))
    parts: dict[tuple[str, str], Any] = {("start", ""): np.full(len(pairs), start)}
    steps = items.steps(pairs)
    for k, parameters in enumerate(reasons.parameters if context.has_features else ()):
        savings = model.usual[k][:, None] - costs_of(comparisons, parameters, steps)
        share = np.exp(_log_mean(usual[k] + savings.sum(axis=0), usual[k]) - _log_mean(logs, start))
        for at in np.flatnonzero(comparisons.set_members @ parameters.any(axis=0)):
            parts[f"reason {k}", _label(scene.table.names, comparisons.column_sets[at])] = (
                share * savings[at]
            )
    if model.terms.is_used:
        parts["popularity", ""] = (items.popularity + np.nan_to_num(scene.own))[pairs].sum(axis=1)
    if context.has_features and not context.rivals:
        parts = _under_ceiling(parts, reasons.miss)
    alone = scene.log_odds(pairs, with_network=False) if context.has_features else start
    if context.rivals:
        parts["rival matches", ""] = alone - sum(parts.values())
    log_odds, (slope, shift) = scene.log_odds(pairs), calibration
    if context.network:
        parts["known links", ""] = log_odds - alone
    parts["calibration", ""] = slope * log_odds + shift - sum(parts.values())
    return pd.DataFrame(parts).rename_axis(columns=["part", "columns"])


def _under_ceiling(parts: dict[tuple[str, str], Any], miss: float) -> dict[tuple[str, str], Any]:
    """Even a sure link may go unlisted, which takes the same share off every part."""
    ends = np.array([parts["start", ""], sum(parts.values())])
    listed, gaps = -np.logaddexp(-ends, miss), ends[1] - ends[0]
    kept = np.divide(listed[1] - listed[0], gaps, out=np.ones(len(gaps)), where=np.abs(gaps) > 1e-9)
    return {name: kept * part for name, part in parts.items()} | {("start", ""): listed[0]}


def _log_mean(first: Array, second: Any) -> Array:
    """The log of the mean of exp, between these two exponents."""
    return np.asarray(np.maximum(first, second) + np.log(exprel(-np.abs(first - second))))


def _label(names: list[str], columns: Array) -> str:
    shown = ", ".join(names[at] for at in columns[:_MOST_NAMES])
    return shown + (
        f" and {len(columns) - _MOST_NAMES:,} more" if len(columns) > _MOST_NAMES else ""
    )
