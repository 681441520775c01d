"""The methods that we and the paper compare with, behind an interface close to ours."""

from um2l.lazy import on_first_use

_MODULE_OF = {
    "AdamicAdar": "um2l.baselines.shared_contacts",
    "BoostedLinks": "um2l.baselines.link_rivals",
    "BoostedMatches": "um2l.baselines.match_rivals",
    "BoostedTriplets": "um2l.baselines.triplet_rivals",
    "EGO": "um2l.baselines.ego",
    "EIG": "um2l.baselines.eig",
    "Euclidean": "um2l.baselines.euclidean",
    "EuclideanTriplets": "um2l.baselines.triplet_rivals",
    "ISD": "um2l.baselines.isd",
    "ITML": "um2l.baselines.itml",
    "GraphSpectral": "um2l.baselines.graph_spectral",
    "KM": "um2l.baselines.clustering",
    "LMNN": "um2l.baselines.lmnn",
    "LocalSCML": "um2l.baselines.scml",
    "LogisticLinks": "um2l.baselines.link_rivals",
    "LogisticTriplets": "um2l.baselines.triplet_rivals",
    "MMLMNN": "um2l.baselines.mmlmnn",
    "MMTSNE": "um2l.baselines.mmtsne",
    "MVTE": "um2l.baselines.mvte",
    "NCA": "um2l.baselines.nca",
    "PlainDistance": "um2l.baselines.link_rivals",
    "PLML": "um2l.baselines.plml",
    "ResourceAllocation": "um2l.baselines.shared_contacts",
    "SCA": "um2l.baselines.sca",
    "SCAClassifier": "um2l.baselines.sca_classifier",
    "SCML": "um2l.baselines.scml",
    "SP": "um2l.baselines.clustering",
    "TSTE": "um2l.baselines.tste",
}
__all__ = list(_MODULE_OF)
__getattr__ = on_first_use(__name__, _MODULE_OF)
