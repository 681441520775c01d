"""The model file: a fitted estimator as a tree of arrays and JSON values."""

import os
from dataclasses import fields
from importlib import import_module
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from um2l import __version__
from um2l.estimators.base import BaseUM2L, Fitted
from um2l.estimators.encoding import TableEncoder
from um2l.estimators.geometry import Geometry
from um2l.estimators.items import Items
from um2l.estimators.progress import Progress
from um2l.files.hdf5 import read_tree, write_tree
from um2l.fitting.scaling import FeatureSpace
from um2l.model.metrics import Diagonal, Factored
from um2l.neighbors.voters import Voters

FORMAT = "um2l model"
FORMAT_VERSION = 1

# The only classes that a file can ask for. They import this module, hence the late import.
_MODULES = {"UM2LClassifier": "classifier", "UM2LPairs": "pairs", "UM2LTriplets": "triplets"}
_FIGURES = ("alpha", "margin_threshold", "objective", "history", "reason_shares")
_ATTRIBUTES = (
    "n_features_in_",
    "feature_names_in_",
    "n_neighbors_",
    "n_targets_",
    "bandwidth_",
    "threshold_",
    "calibration_",
)
_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


def save_model(model: BaseUM2L, path: str | os.PathLike[str], include_items: bool) -> None:
    write_tree(path, model_to_tree(model, include_items))


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save` wrote. Nothing in the file is executed."""
    with Path(path).open("rb") as file:
        start = file.read(len(_HDF5_SIGNATURE))
    if not _HDF5_SIGNATURE.startswith(start):
        raise ValueError(f"{path} is not a um2l model: it is not an HDF5 file.")
    try:
        with h5py.File(path, "r", locking=False) as file:
            is_ours = "format" in file and "format_version" in file
        tree = read_tree(path) if is_ours else {}
        version = tree.get("format_version")
        if tree.get("format") == FORMAT and version == FORMAT_VERSION:
            return model_from_tree(tree)
    except (OSError, RuntimeError, LookupError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is truncated or damaged: {error}") from error
    if tree.get("format") != FORMAT:
        raise ValueError(f"{path} is not a um2l model: it is an HDF5 file of another kind.")
    raise ValueError(
        f"{path} was written by a newer um2l, in format {version}; this one reads format "
        f"{FORMAT_VERSION}. Upgrade um2l."
    )


def model_to_tree(model: Any, include_items: bool = True) -> dict[str, Any]:
    fitted: Fitted = model._fit
    geometry = fitted.geometry
    parameters = model.get_params(deep=False)
    parameters.pop("items", None)
    if not isinstance(parameters["random_state"], int | np.integer):
        parameters["random_state"] = None
    tree = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "um2l_version": __version__,
        "estimator": next(base.__name__ for base in type(model).mro() if base.__name__ in _MODULES),
        # In a list, a dictionary is one JSON value, whatever its keys.
        "parameters": [parameters],
        "metadata": [model.metadata_],
        "encoder": None if fitted.encoder is None else [fitted.encoder.to_state()],
        "space": {
            field.name: getattr(geometry.space, field.name) for field in fields(FeatureSpace)
        },
        "diagonal": isinstance(geometry.metrics, Diagonal),
        "factors": geometry.metrics.parameters,
        "column_variances": geometry.column_variances,
        "fit": {name: getattr(fitted, name) for name in _FIGURES},
        "attributes": {name: getattr(model, name) for name in _ATTRIBUTES if hasattr(model, name)},
        "classes": _labels_to_tree(getattr(model, "classes_", None)),
    }
    if hasattr(model, "progress_"):
        tree["progress"] = model.progress_.to_tree()
    if include_items and fitted.items is not None:
        tree["items"] = {
            "encoded": fitted.items.encoded,
            "ids": _labels_to_tree(fitted.items.ids),
            "constraints": fitted.constraints,
            "labels": fitted.labels,
            "weights": fitted.weights,
            "voters": fitted.voters and fitted.voters._asdict(),
        }
    return tree


def model_from_tree(tree: dict[str, Any]) -> Any:
    module = import_module(f"um2l.estimators.{_MODULES[tree['estimator']]}")
    model = getattr(module, tree["estimator"])(**tree["parameters"][0])
    metrics = (Diagonal if tree["diagonal"] else Factored)(tree["factors"])
    space = FeatureSpace(**tree["space"])
    if metrics.n_features != len(space.kept):
        raise ValueError("its metrics do not match its features")
    kept, items = tree.get("items", {}), None
    if kept:
        ids = _labels_from_tree(kept["ids"])
        items = Items(kept["encoded"], None if ids is None else pd.Index(ids))
    model.fitted_ = Fitted(
        Geometry(space, metrics, tree["column_variances"]),
        None if tree["encoder"] is None else TableEncoder.from_state(tree["encoder"][0]),
        items,
        kept.get("constraints"),
        kept.get("labels"),
        kept.get("weights"),
        Voters(**kept["voters"]) if kept.get("voters") else None,
        **tree["fit"],
    )
    if "progress" in tree:
        model.progress_ = Progress.from_tree(tree["progress"])
    model.metadata_ = tree["metadata"][0]
    for name in set(_ATTRIBUTES) & set(tree["attributes"]):
        setattr(model, name, tree["attributes"][name])
    if tree["classes"] is not None:
        model.classes_ = np.asarray(_labels_from_tree(tree["classes"]))
    return model


def _labels_to_tree(labels: Any) -> dict[str, Any] | None:
    """Ids or classes. Numbers, text and times come back as they were; anything else as text."""
    if labels is None:
        return None
    if labels.dtype.kind in "Mm":
        return {
            "values": np.asarray(pd.Index(labels).astype(str), object),
            "times": str(labels.dtype),
        }
    values = np.asarray(labels)
    if values.dtype.kind not in "biufU" and pd.api.types.infer_dtype(values) != "string":
        plain = (str, int, float, np.number, np.bool_)
        values = np.array([v if isinstance(v, plain) else str(v) for v in values.tolist()], object)
    return {"values": values, "times": None}


def _labels_from_tree(tree: dict[str, Any] | None) -> Any:
    if tree is None:
        return None
    return pd.Index(tree["values"], dtype=tree["times"]) if tree["times"] else tree["values"]
