"""As in the classification study."""

from um2l.experiments.classification.fit import fit

__all__ = ["fit"]
