"""From a pair's distance to its chance of being a link."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import precision_recall_curve

from um2l.kernels.arrays import Array

_MOST_BINS = 512
_BEYOND_ANY_DISTANCE = 1e6


class Calibration(NamedTuple):
    """A falling logistic curve between a floor and a ceiling, which absorb mistaken labels."""

    middle: float
    steepness: float
    floor: float
    ceiling: float

    @classmethod
    def fit(cls, distances: Array, links: Array, weights: Array) -> Calibration:
        """Maximum likelihood, with Platt's softened labels so that clean data stay finite."""
        weights = weights / weights.mean()
        targets = _softened(links, weights)
        unit = float(np.median(distances)) or 1.0
        # Pairs at nearly one distance are pooled, so the cost does not grow with their number.
        bins = np.argsort(np.argsort(distances)) * min(len(links), _MOST_BINS) // len(links)
        mass, linked = np.bincount(bins, weights), np.bincount(bins, weights * targets)
        at = np.bincount(bins, weights * distances) / mass / unit

        def curve(free: Array) -> Calibration:
            ceiling = float(expit(free[3]))
            return cls(free[0], float(np.exp(free[1])), ceiling * float(expit(free[2])), ceiling)

        def log_loss(free: Array) -> float:
            chance = curve(free).probability(at).clip(1e-12, 1 - 1e-12)
            return float(
                -(linked @ np.log(chance) + (mass - linked) @ np.log1p(-chance)) / mass.sum()
            )

        middle = float(np.quantile(distances, weights[links].sum() / len(links))) / unit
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


def rescaling(log_odds: Array, links: Array, weights: Array) -> list[float]:
    """The slope and the shift that calibrate a likelihood's log odds: Platt's scaling."""
    weights = weights / weights.mean()
    targets = _softened(links, weights)

    def log_loss(free: Array) -> float:
        rescaled = np.exp(free[0]) * log_odds + free[1]
        return float(weights @ (np.logaddexp(0, rescaled) - targets * rescaled) / len(links))

    slope, shift = minimize(log_loss, [0, 0], bounds=[(-7, 5), (None, None)]).x
    return [float(np.exp(slope)), float(shift)]


def _softened(links: Array, weights: Array) -> Array:
    n_links, n_others = weights[links].sum(), weights[~links].sum()
    return np.where(links, (n_links + 1) / (n_links + 2), 1 / (n_others + 2))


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
