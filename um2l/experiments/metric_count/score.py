"""As in the classification study."""

from um2l.experiments.classification.score import score

__all__ = ["score"]
