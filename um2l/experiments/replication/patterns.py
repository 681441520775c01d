"""Claims about finding the features behind each reason."""

from functools import partial

from um2l.experiments.replication.claims import Claim, Finding, on_all, published, summary
from um2l.experiments.results import Results

_SOURCE = "TPAMI 3"
_RIVALS = ["km", "sp", "sca", "ego"]


def _best_everywhere(solver: str, results: Results) -> Finding:
    ber = summary(results, "ber", [solver, *_RIVALS]).round(3)
    return on_all(results, ber[solver] <= ber[_RIVALS].min(axis=1))


def _reaches_published(solver: str, results: Results) -> Finding:
    theirs = published(results, "ber")["alternating"]
    ours = summary(results, "ber", [solver], theirs.index)[solver]
    holds, evidence = on_all(results, ours.round(3) <= theirs)
    return holds, f"{evidence}; mean {ours.mean():.3f} against {theirs.mean():.3f}"


CLAIMS = [
    Claim(
        _SOURCE,
        "With the paper's solver, UM2L has the BER of Table 1.",
        "It is at most the published one on each set or its stand-in.",
        partial(_reaches_published, "alternating"),
    ),
    Claim(
        _SOURCE,
        "With our solver, UM2L has the BER of Table 1.",
        "The same rule. The objective is the paper's, and the start the link likelihood's.",
        partial(_reaches_published, "annealed"),
    ),
    Claim(
        _SOURCE,
        "With the paper's solver, UM2L is the best on every set.",
        "None of KM, SP, SCA and EGO has a lower BER on any set.",
        partial(_best_everywhere, "alternating"),
    ),
    Claim(
        _SOURCE,
        "With our solver, UM2L is the best on every set.",
        "The same rule.",
        partial(_best_everywhere, "annealed"),
    ),
    Claim(
        _SOURCE,
        "With our link model in its place, UM2L has the BER of Table 1.",
        "It is at most the published one on each set or its stand-in.",
        partial(_reaches_published, "defaults"),
    ),
    Claim(
        _SOURCE,
        "With our link model in its place, UM2L is the best on every set.",
        "None of KM, SP, SCA and EGO has a lower BER on any set.",
        partial(_best_everywhere, "defaults"),
    ),
    Claim(
        _SOURCE,
        "The results on the paper's own syn1, syn2, ccd and my_movie.",
        "We have neither those data nor the parameters that generated them.",
    ),
]
