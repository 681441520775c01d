"""The parameters that all three estimators take: their documentation, and what they allow."""

from typing import Any

_SHARED = """n_metrics : int or "auto", default="auto"
        The number of metrics, K: one for each reason to be alike.
    similarity : {"ads", "ovs", "rgs", "acs"}, default="ads"
        How the K distances combine. "ads": close if any metric says so. "ovs": one metric links
        and one separates. "rgs": all must agree. "acs": their sum. The last two have only one
        distinct metric at their optimum, so one is kept.
    penalty : {"auto", "l21", "trace", "identity"}, default="auto"
        "l21" drops features, "trace" lowers the rank, "identity" stays near Euclidean distance.
        "auto" is "identity" under "ovs", and otherwise "l21".
    alpha : float or "auto", default="auto"
        The weight of the penalty, on the internally scaled features.
    rank : int, "auto", "full" or "diagonal", default="auto"
        The most directions that a metric may use; "diagonal" only weights the features.
    loss : {"auto", "logistic", "smooth_hinge", "hinge"}
        "logistic" is the link likelihood, for pairs and triplets; the hinges give the paper's
        margin objective, and "smooth_hinge" is the classifier's default. "auto" is "logistic"
        unless another setting needs a margin.
    standardize : bool or "auto", default="auto"
        Whether each feature is put on a scale of its own, so that its unit does not matter.
        "auto" does so unless all rows have one length, as TF-IDF and embeddings do.
    column_kinds : dict, default=None
        The kind of any column that is not recognised, as in {"zip": "category"}: "number", "date",
        "time", "category", "text", "tags", "vector", or "place" for a latitude and a longitude.
    solver : {"annealed", "alternating", "stochastic"}, default="annealed"
    solver_options : dict, default=None
        The chosen solver's own settings.
    n_init : int, default=1
        Runs of the final fit, of which the one with the lowest objective is kept. Under the link
        likelihood, runs of the search for reasons.
    warm_start : bool, default=False
        Go on from the last fit, keeping what it chose for any parameter that is "auto".
    max_iter : int, default=1000
        The most iterations of the final fit.
    tol : float
        Stop when an iteration gains less than this share of the objective. Below 1e-6, the fit
        runs in float64.
    max_time : float, default=None
        Seconds after which to return the model so far, with a `ConvergenceWarning`.
    n_jobs : int, default=None
        Threads; None means as many as BLAS may use. Results do not depend on it.
    verbose : bool, default=False
        Show a progress bar.
    random_state : int, RandomState or Generator, default=None"""

_ATTRIBUTES = """n_metrics_ : int
    components_ : ndarray of shape (K, r, d)
        The factors of the metrics in the user's units, the most used metric first.
    metrics_ : ndarray of shape (K, d, d)
    feature_weights_, support_ : ndarray of shape (K, d)
        How much each feature counts in each metric, and whether it counts at all.
    reasons_, importances_ : DataFrame
        Each reason in words and whether it is confirmed; and how much it needs each column.
    reason_shares_ : ndarray of shape (K,)
    alpha_, objective_ : float
    history_ : ndarray of shape (n_iter_,)
    n_iter_ : int"""


def is_stochastic(model: Any) -> bool:
    if model.solver != "stochastic":
        raise AttributeError(f"partial_fit needs solver='stochastic'; got {model.solver!r}.")
    return True


def documented[Estimator: type](estimator: Estimator) -> Estimator:
    """Fill the shared parameters and attributes into an estimator's docstring."""
    estimator.__doc__ = (estimator.__doc__ or "").format(parameters=_SHARED, attributes=_ATTRIBUTES)
    return estimator
