"""Read groups, telling features and missing labels off a fitted model."""

from um2l.lazy import on_first_use

_MODULE_OF = {
    "overlapping_groups": "um2l.discovery.groups",
    "propose_labels": "um2l.discovery.labels",
    "top_features": "um2l.discovery.features",
}
__all__ = list(_MODULE_OF)
__getattr__ = on_first_use(__name__, _MODULE_OF)
