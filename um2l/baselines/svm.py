"""The support vector machine that most people would try first."""

from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def standardized_svm() -> Pipeline:
    """scikit-learn's RBF machine at its defaults, on features of unit variance."""
    return make_pipeline(StandardScaler(), SVC())
