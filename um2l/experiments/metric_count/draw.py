"""As in the classification study."""

from um2l.experiments.classification.draw import draw

__all__ = ["draw"]
