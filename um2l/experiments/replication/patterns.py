"""Claims about finding the features behind each reason."""

from functools import partial

from um2l.experiments.replication.claims import (
    Claim,
    Finding,
    by_seed,
    on_all,
    outcomes,
    published,
    summary,
)
from um2l.experiments.results import Results

_SOURCE = "TPAMI 3"
_RIVALS = ["km", "sp", "sca", "ego"]


def _best_everywhere(solver: str, results: Results) -> Finding:
    found = outcomes(-by_seed(results, "ber", [solver, *_RIVALS]), solver, _RIVALS)
    return on_all(results, (found != "worse").all(axis=1))


def _reaches_published(solver: str, results: Results) -> Finding:
    theirs = published(results, "ber")["alternating"]
    ours = summary(results, "ber", [solver], theirs.index)[solver]
    holds, evidence = on_all(results, ours.round(3) <= theirs)
    return holds, f"{evidence}; mean {ours.mean():.3f} against {theirs.mean():.3f}"


_FORMS = {
    "alternating": "With the paper's solver",
    "alternating_searched": "With the paper's solver, started from our search",
    "annealed": "With our solver, started from our search",
    "defaults": "With our link model in its place",
}
CLAIMS = [
    *(
        Claim(
            _SOURCE,
            f"{form}, UM2L has the BER of Table 1.",
            "It is at most the published one on each set or its stand-in.",
            partial(_reaches_published, method),
        )
        for method, form in _FORMS.items()
    ),
    *(
        Claim(
            _SOURCE,
            f"{form}, UM2L is the best on every set.",
            "None of KM, SP, SCA and EGO has a better BER on any set.",
            partial(_best_everywhere, method),
        )
        for method, form in _FORMS.items()
    ),
    Claim(
        _SOURCE,
        "The results on the paper's own syn1, syn2, ccd and my_movie.",
        "We have neither those data nor the parameters that generated them.",
    ),
]
