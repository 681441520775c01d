"""The fitted attributes of every estimator, in the user's units."""

import numpy as np
import pandas as pd

from um2l.checks import check_memory
from um2l.estimators.base import BaseUM2L
from um2l.estimators.encoding import TableEncoder
from um2l.kernels.arrays import Array, Features
from um2l.model.metrics import Diagonal, Metrics


class FittedAttributes(BaseUM2L):
    """Views of `fitted_`. K counts the metrics, and d the encoded columns."""

    @property
    def n_metrics_(self) -> int:
        return self._fit.geometry.metrics.n_metrics

    @property
    def components_(self) -> Array:
        """The factors L_k, (K, r, d); built on demand, with r = d, for diagonal metrics."""
        metrics = self._in_user_units()
        if isinstance(metrics, Diagonal):
            return np.sqrt(self.metrics_)
        return metrics.parameters

    @property
    def metrics_(self) -> Array:
        """The M_k, (K, d, d), built on demand: (x - y)' M_k (x - y) is a squared distance."""
        metrics = self._in_user_units()
        check_memory(
            8 * metrics.n_metrics * metrics.n_features**2,
            f"Building {metrics.n_metrics} matrices of {metrics.n_features:,} rows and columns",
            "Use diagonals_, feature_weights_ or transform.",
        )
        return metrics.matrices()

    @property
    def diagonals_(self) -> Array:
        """The diagonal of each M_k, (K, d), which is all there is to a diagonal metric."""
        return self._in_user_units().diagonals

    @property
    def feature_weights_(self) -> Array:
        """Each feature's variance under each metric, (K, d): comparable whatever the units."""
        geometry = self._fit.geometry
        return geometry.space.widen(geometry.metrics.diagonals * geometry.space.variances)

    @property
    def column_weights_(self) -> pd.DataFrame:
        """Like `feature_weights_`, but for the user's columns, by name."""
        weights = self._fit.geometry.column_variances
        return pd.DataFrame(weights, columns=self._column_names()).rename_axis(index="reason")

    @property
    def support_(self) -> Array:
        """Which features each metric uses, (K, d)."""
        return self.feature_weights_ > 0

    @property
    def feature_scales_(self) -> Array:
        """What each feature is multiplied by before alpha applies; 0 for a constant one."""
        space = self._fit.geometry.space
        return space.widen(space.factors)

    @property
    def reason_shares_(self) -> Array:
        """The share of the training links or close pairs that each metric decides."""
        return self._fit.reason_shares

    @property
    def alpha_(self) -> float:
        return self._fit.alpha

    @property
    def objective_(self) -> float:
        """The unsmoothed objective at the end of the fit."""
        return self._fit.objective

    @property
    def history_(self) -> Array:
        """The value that the solver minimised, after each iteration of the final fit."""
        return self._fit.history

    @property
    def n_iter_(self) -> int:
        return len(self._fit.history)

    @property
    def encoder_(self) -> TableEncoder | None:
        return self._fit.encoder

    @property
    def encoding_notes_(self) -> list[str]:
        """What was encoded, left out or blank in a DataFrame."""
        return [] if self.encoder_ is None else self.encoder_.notes

    @property
    def encoded_feature_names_(self) -> Array:
        if self.encoder_ is None:
            return self._column_names()
        return np.array(self.encoder_.encoded_names, dtype=object)

    @property
    def items_(self) -> Features | None:
        """The encoded training items; None if the model was saved without them."""
        return None if self._fit.items is None else self._fit.items.encoded

    @property
    def item_ids_(self) -> pd.Index | None:
        return None if self._fit.items is None else self._fit.items.ids

    @property
    def constraints_(self) -> Array | None:
        """The training pairs or triplets, as positions in `items_`; None for the classifier."""
        return self._fit.constraints

    @property
    def constraint_weights_(self) -> Array | None:
        """The weight of each of `constraints_` in the objective, which tuning may have changed."""
        return self._fit.weights

    def _column_names(self) -> Array:
        if self.encoder_ is None:
            return np.array([f"x{i}" for i in range(self.n_features_in_)], dtype=object)
        return np.array(self.encoder_.column_names, dtype=object)

    def _in_user_units(self) -> Metrics:
        space, metrics = self._fit.geometry.space, self._fit.geometry.metrics
        return type(metrics)(space.widen(metrics.parameters * space.factors))
