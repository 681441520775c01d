"""From a pair's distance to its chance of being a link."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import precision_recall_curve

from um2l.fitting.fitted import Fitted
from um2l.fitting.margin.tuning import Outcome
from um2l.kernels.arrays import Array
from um2l.model.judgements import Judgements

_MOST_BINS = 512
_BEYOND_ANY_DISTANCE = 1e6


class Calibration(NamedTuple):
    """A falling logistic curve between a floor and a ceiling, which absorb mistaken labels."""

    middle: float
    steepness: float
    floor: float
    ceiling: float

    @classmethod
    def fit(cls, distances: Array, links: Array, weights: Array) -> "Calibration":
        """Maximum likelihood, with Platt's softened labels so that clean data stay finite."""
        weights = weights / weights.mean()
        n_links, n_others = weights[links].sum(), weights[~links].sum()
        targets = np.where(links, (n_links + 1) / (n_links + 2), 1 / (n_others + 2))
        unit = float(np.median(distances)) or 1.0
        # Pairs at nearly one distance are pooled, so the cost does not grow with their number.
        bins = np.argsort(np.argsort(distances)) * min(len(links), _MOST_BINS) // len(links)
        mass, linked = np.bincount(bins, weights), np.bincount(bins, weights * targets)
        at = np.bincount(bins, weights * distances) / mass / unit

        def curve(free: Array) -> "Calibration":
            ceiling = float(expit(free[3]))
            return cls(free[0], float(np.exp(free[1])), ceiling * float(expit(free[2])), ceiling)

        def log_loss(free: Array) -> float:
            chance = curve(free).probability(at).clip(1e-12, 1 - 1e-12)
            return float(
                -(linked @ np.log(chance) + (mass - linked) @ np.log1p(-chance)) / mass.sum()
            )

        middle = float(np.quantile(distances, n_links / len(links))) / unit
        # A curve may be steep and low, as when a match only makes a link possible, or gentle.
        starts = [[middle, 2.0, -4.0, 4.0], [max(middle, 0.5), 1.0, -2.0, 0.0]]
        bounds = [(None, None), (-5, 7), (-14, 6), (-10, 14)]
        fits = [minimize(log_loss, start, method="L-BFGS-B", bounds=bounds) for start in starts]
        found = curve(min(fits, key=lambda fit: fit.fun).x)
        return found._replace(middle=float(found.middle * unit), steepness=found.steepness / unit)

    def probability(self, distances: Array) -> Array:
        rise = expit(self.steepness * (self.middle - distances))
        return self.floor + (self.ceiling - self.floor) * rise

    @property
    def even_odds(self) -> float:
        """The distance at which a link is as likely as not; negative if it never is."""
        if self.ceiling <= 0.5:
            return -1 / self.steepness
        if self.floor >= 0.5:
            return _BEYOND_ANY_DISTANCE * max(abs(self.middle), 1 / self.steepness)
        odds = (self.ceiling - 0.5) / (0.5 - self.floor)
        return float(self.middle + np.log(odds) / self.steepness)


def calibrate_fit(
    fitted: Fitted, outcome: Outcome, pairs: Judgements, were_sampled: bool
) -> Calibration:
    """From the training `pairs`, or from those that were held out if the fit flatters its own."""
    pairs = pairs.normalised()
    if were_sampled:  # a sampled pair that the reasons link is taken for a link that was not listed
        pairs = replace(pairs, weights=np.minimum(outcome.weights, pairs.weights))
    if outcome.check is None:
        distances, _ = fitted.geometry.closest(fitted.table, pairs.rows)
    else:
        pairs, distances = pairs.take(outcome.check[0]), outcome.check[1]
    return Calibration.fit(distances, np.asarray(pairs.links), pairs.weights)


def threshold_for_precision(distances: Array, links: Array, weights: Array, wanted: float) -> float:
    """The largest distance within which at least `wanted` of the pairs are links."""
    precisions, _, closeness = precision_recall_curve(links, -distances, sample_weight=weights)
    reached = precisions[:-1] >= wanted
    if not reached.any():
        raise ValueError(
            f"No threshold reaches precision={wanted} on these pairs; the best is "
            f"{precisions[:-1].max():.3f}."
        )
    return float(-closeness[reached].min())
