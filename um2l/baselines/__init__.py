"""The methods that the paper compares with, behind an interface close to ours."""

from importlib import import_module
from typing import Any

_MODULE_OF = {
    "EGO": "ego",
    "EIG": "eig",
    "Euclidean": "euclidean",
    "ISD": "isd",
    "ITML": "itml",
    "GraphSpectral": "graph_spectral",
    "KM": "clustering",
    "LMNN": "lmnn",
    "LocalSCML": "scml",
    "MMLMNN": "mmlmnn",
    "MMTSNE": "mmtsne",
    "MVTE": "mvte",
    "NCA": "nca",
    "PLML": "plml",
    "SCA": "sca",
    "SCAClassifier": "sca_classifier",
    "SCML": "scml",
    "SP": "clustering",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
