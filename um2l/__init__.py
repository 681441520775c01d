"""Multi-metric learning: which items are alike, and why."""

from typing import TYPE_CHECKING

from um2l.lazy import on_first_use

if TYPE_CHECKING:
    from um2l.estimators.classifier import UM2LClassifier
    from um2l.estimators.pairs import UM2LPairs
    from um2l.estimators.persistence import load_model
    from um2l.estimators.splitting import ItemKFold
    from um2l.estimators.triplets import UM2LTriplets

__version__ = "0.1.0"
__all__ = ["ItemKFold", "UM2LClassifier", "UM2LPairs", "UM2LTriplets", "load_model"]

# Imported on first use, so that `um2l --help` and cheap workflow steps start at once.
_MODULE_OF = {
    "ItemKFold": "um2l.estimators.splitting",
    "UM2LClassifier": "um2l.estimators.classifier",
    "UM2LPairs": "um2l.estimators.pairs",
    "UM2LTriplets": "um2l.estimators.triplets",
    "load_model": "um2l.estimators.persistence",
}
__getattr__ = on_first_use(__name__, _MODULE_OF)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
