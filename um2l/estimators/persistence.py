"""The model file: a fitted estimator as a tree of arrays and JSON values."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

from um2l import __version__
from um2l.columns.table import TypedTable
from um2l.estimators.migration import from_format_1
from um2l.estimators.review.review import Review
from um2l.files.hdf5 import read_member, read_tree, write_tree
from um2l.fitting.classes.blending import Blend
from um2l.fitting.context.context import Context
from um2l.fitting.fitted import Fitted, Progress
from um2l.fitting.geometry.link import LinkGeometry
from um2l.fitting.geometry.metric import MetricGeometry
from um2l.fitting.groups.groups import Groups
from um2l.fitting.scaling import FeatureSpace
from um2l.model.judgements import Judgements
from um2l.model.metrics import Diagonal, Factored
from um2l.model.similarities import SIMILARITIES
from um2l.neighbors.voters import Voters

FORMAT = "um2l model"
FORMAT_VERSION = 2

# The only classes that a file can ask for. They import this module, hence the late import.
_MODULES = {"UM2LClassifier": "classifier", "UM2LPairs": "pairs", "UM2LTriplets": "triplets"}
_FIGURES = ("alpha", "margin_threshold", "objective", "history", "reason_shares")
_FOUND_LATER = {"groups": Groups, "review": Review}
_JUDGEMENTS = ("rows", "links", "weights")
_ATTRIBUTES = (
    "n_features_in_",
    "feature_names_in_",
    "n_neighbors_",
    "n_targets_",
    "bandwidth_",
    "threshold_",
    "calibration_",
)
_DAMAGE = (OSError, RuntimeError, LookupError, TypeError, ValueError)
_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


def save_model(model: Any, path: str | os.PathLike[str], include_items: bool) -> None:
    write_tree(path, model_to_tree(model, include_items))


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save` wrote. Nothing in the file is executed."""
    with Path(path).open("rb") as file:
        start = file.read(len(_HDF5_SIGNATURE))
    if not _HDF5_SIGNATURE.startswith(start):
        raise ValueError(f"{path} is not a um2l model: it is not an HDF5 file.")
    with _unless_damaged(path):
        tree = read_tree(path) if _has_our_format(path) else None
    if tree is None:
        raise ValueError(f"{path} is not a um2l model: it is an HDF5 file of another kind.")
    if tree["format_version"] not in range(1, FORMAT_VERSION + 1):
        raise ValueError(
            f"{path} was written by a newer um2l, in format {tree['format_version']}; this one "
            f"reads up to format {FORMAT_VERSION}. Upgrade um2l."
        )
    if (
        similarity := str((tree.get("metrics") or {}).get("similarity", "ads"))
    ) not in SIMILARITIES:
        raise ValueError(f"{path} needs the similarity {similarity!r}: add it to SIMILARITIES.")
    with _unless_damaged(path):
        return model_from_tree(tree)


def is_model_file(path: str | os.PathLike[str]) -> bool:
    """Whether the file says that it is a um2l model, in any format."""
    try:
        return _has_our_format(path)
    except _DAMAGE:
        return False


def _has_our_format(path: str | os.PathLike[str]) -> bool:
    with h5py.File(path, "r", locking=False) as file:
        if "format" not in file or "format_version" not in file:
            return False
        name = read_member(file, "format")
    return isinstance(name, str) and name == FORMAT


@contextmanager
def _unless_damaged(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise ValueError(f"{path} is truncated or damaged: {error}") from error


def model_to_tree(model: Any, include_items: bool = True) -> dict[str, Any]:
    fitted: Fitted = model._fit if include_items else model._fit.without_items()
    geometry, judgements = fitted.geometry, fitted.judgements
    parameters = model.get_params(deep=False)
    for name in ("items", "other_items"):
        parameters.pop(name, None)
    if not isinstance(parameters["random_state"], int | np.integer):
        parameters["random_state"] = None
    return {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "um2l_version": __version__,
        "estimator": next(base.__name__ for base in type(model).mro() if base.__name__ in _MODULES),
        # In a list, a dictionary is one JSON value, whatever its keys.
        "parameters": [parameters],
        # Notes on how the files were read may quote ids and cells.
        "metadata": [model.metadata_ if include_items else _without_notes(model.metadata_)],
        "table": fitted.table.to_tree(),
        "ids": _labels_to_tree(fitted.table.ids),
        "likelihood": geometry.to_tree() if isinstance(geometry, LinkGeometry) else None,
        "context": fitted.context.to_tree(),
        "n_groups": fitted.n_groups,
        "found_later": {name: each and vars(each) for name, each in fitted.found_later.items()},
        "metrics": _metrics_to_tree(fitted.mahalanobis if fitted.is_likelihood else fitted.metric),
        "fit": {name: getattr(fitted, name) for name in _FIGURES},
        "attributes": {name: getattr(model, name) for name in _ATTRIBUTES if hasattr(model, name)},
        "classes": _labels_to_tree(getattr(model, "classes_", None)),
        "progress": fitted.progress and fitted.progress.to_tree(),
        "judgements": judgements and {name: getattr(judgements, name) for name in _JUDGEMENTS},
        "labels": fitted.labels,
        "voters": fitted.voters and fitted.voters._asdict(),
        "blend": fitted.blend and fitted.blend.to_tree(),
    }


def _without_notes(metadata: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in metadata.items() if name != "notes"}


def model_from_tree(tree: dict[str, Any]) -> Any:
    if tree["format_version"] == 1:
        tree = from_format_1(tree)
    module = import_module(f"um2l.estimators.{_MODULES[tree['estimator']]}")
    model = getattr(module, tree["estimator"])(**tree["parameters"][0])
    metric = tree["metrics"] and _metrics_from_tree(tree["metrics"])
    link = tree["likelihood"] and LinkGeometry.from_tree(tree["likelihood"])
    ids = None if tree["ids"] is None else pd.Index(_labels_from_tree(tree["ids"]))
    model.fitted_ = Fitted(
        link or metric,
        TypedTable.from_tree(tree["table"], ids),
        **tree["fit"],
        judgements=Judgements(**tree["judgements"]) if tree["judgements"] else None,
        progress=Progress.from_tree(tree["progress"]) if tree["progress"] else None,
        labels=tree["labels"],
        voters=Voters(**tree["voters"]) if tree["voters"] else None,
        blend=Blend.from_tree(tree["blend"]) if tree.get("blend") else None,
        mahalanobis=metric if link else None,
        context=Context.from_tree(tree["context"]) if link else Context(),
        n_groups=tree["n_groups"] if link else 0,
    )
    for name, found in tree.get("found_later", {}).items():
        model.fitted_.found_later[name] = found and _FOUND_LATER[name](**found)
    model.metadata_ = tree["metadata"][0]
    for name in set(_ATTRIBUTES) & set(tree["attributes"]):
        setattr(model, name, tree["attributes"][name])
    if tree["classes"] is not None:
        model.classes_ = np.asarray(_labels_from_tree(tree["classes"]))
    return model


def _metrics_to_tree(geometry: MetricGeometry | None) -> dict[str, Any] | None:
    if geometry is None:
        return None
    return {
        "similarity": geometry.similarity.name,
        "space": vars(geometry.space),
        "diagonal": isinstance(geometry.metrics, Diagonal),
        "factors": geometry.metrics.parameters,
        "column_variances": geometry.column_variances,
    }


def _metrics_from_tree(tree: dict[str, Any]) -> MetricGeometry:
    metrics = (Diagonal if tree["diagonal"] else Factored)(tree["factors"])
    space = FeatureSpace(**tree["space"])
    if metrics.n_features != len(space.kept):
        raise ValueError("its metrics do not match its features")
    return MetricGeometry(
        space, metrics, SIMILARITIES[tree["similarity"]], tree["column_variances"]
    )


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


def _labels_from_tree(tree: dict[str, Any]) -> Any:
    return pd.Index(tree["values"], dtype=tree["times"]) if tree["times"] else tree["values"]
