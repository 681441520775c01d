"""The catalogue's downloads and readers, and generators of data with a planted truth."""

from um2l.lazy import on_first_use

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
    "make_records": "um2l.datasets.records",
}
__all__ = list(_MODULE_OF)
__getattr__ = on_first_use(__name__, _MODULE_OF)
