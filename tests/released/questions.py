"""What the released files were asked. Their answers were stored by the release that wrote them."""

import numpy as np
import pandas as pd

IDS = [["001", "003"], ["007", "059"], ["020", "021"], ["004", "004"]]


def new_items():
    """Rows as a file would give them: with a unit, blanks, a new category and another case."""
    return pd.DataFrame(
        {
            "name": ["Ada", "Bo", "Cy", "Di", "Ed"],
            "club": ["chess", "CHESS", "fencing", None, "rowing"],
            "weight": ["61,5 kg", "", "80,0 kg", "62,5 kg", "79,5 kg"],
            "joined": pd.to_datetime(
                ["2020-03-01", "2021-05-05", None, "2020-03-09", "2022-01-31"]
            ),
            "member": [True, False, True, True, False],
            "score": [0.3, -1.2, 0.8, np.nan, 0.1],
        },
        index=list("vwxyz"),
    )


def answers(model):
    new = new_items() if not model.table_.is_matrix else np.arange(30.0).reshape(5, 6) % 7 - 3
    ids = np.array(list("vwxyz") if not model.table_.is_matrix else range(5))
    pairs, triplets = ids[[[0, 1], [0, 2], [0, 3], [2, 4], [1, 3]]], ids[[[0, 1, 2], [3, 0, 4]]]
    names = ["n_metrics_", "components_", "metrics_", "diagonals_", "feature_weights_", "support_"]
    names += ["column_weights_", "reason_shares_", "alpha_", "objective_", "history_", "n_iter_"]
    names += ["encoded_feature_names_", "feature_scales_", "encoding_notes_"]
    names += ["constraints_", "constraint_weights_", "items_"]
    found = {name: getattr(model, name) for name in names}
    found["metric_distances"] = model.metric_distances(pairs, items=new)
    found["pair_distance"] = model.pair_distance(pairs, items=new)
    found["transform"] = model.transform(new)
    found |= dict(model.explain(pairs, items=new, values=True).add_prefix("explain "))
    kind = type(model).__name__
    if kind == "UM2LPairs":
        found["threshold_"] = model.threshold_
        for method in ("predict", "predict_proba", "decision_function"):
            found[method] = getattr(model, method)(pairs, items=new)
    if kind == "UM2LTriplets":
        for method in ("predict", "decision_function"):
            found[method] = getattr(model, method)(triplets, items=new)
    if model.items_ is not None:
        own = IDS if not model.table_.is_matrix else [[1, 3], [7, 59]]
        found["own distances"] = model.metric_distances(own)
        found["kneighbors distances"], found["kneighbors"] = model.kneighbors(new, 3)
        found |= dict(model.neighbors_of(own[1], 3).add_prefix("neighbors_of "))
        if kind == "UM2LClassifier":
            found["predict"], found["predict_proba"] = model.predict(new), model.predict_proba(new)
    return {name: np.asarray(value).tolist() for name, value in found.items() if value is not None}
