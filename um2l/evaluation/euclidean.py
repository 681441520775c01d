"""The yardstick for a learned model: the same estimator, with nothing learned."""

from typing import Any

from sklearn.base import clone

# A penalty this strong holds M at the identity, to float32's precision.
_OVERWHELMING_ALPHA = 1e9


def euclidean_twin(model: Any) -> Any:
    """An unfitted copy of `model` whose one metric is Euclidean on the standardised features."""
    return clone(model).set_params(
        n_metrics=1,
        loss="smooth_hinge",
        similarity="ads",
        penalty="identity",
        alpha=_OVERWHELMING_ALPHA,
        rank="diagonal",
        solver="annealed",
        solver_options=None,
        warm_start=False,
    )
