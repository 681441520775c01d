"""Read groups, telling features and missing labels off a fitted model."""

from importlib import import_module
from typing import Any

_MODULE_OF = {
    "overlapping_groups": "um2l.discovery.groups",
    "propose_labels": "um2l.discovery.labels",
    "top_features": "um2l.discovery.features",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)
