"""The catalogue's downloads and readers, and generators of data with a planted truth."""

from importlib import import_module
from typing import Any

# Imported on first use, so that a download does not wait for scikit-learn.
_MODULE_OF = {
    "ColourShape": "um2l.datasets.colour_shape",
    "LinkedItems": "um2l.datasets.linked_items",
    "colour_shape_from": "um2l.datasets.colour_shape",
    "link_views": "um2l.datasets.linkage",
    "make_colour_shape": "um2l.datasets.colour_shape",
    "make_digit_pairs": "um2l.datasets.pictures",
    "make_ego_network": "um2l.datasets.ego_networks",
    "make_five_distributions": "um2l.datasets.linkage",
    "make_linked_items": "um2l.datasets.linkage",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)
