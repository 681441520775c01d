"""The one test, for methods that a time limit may have stopped."""

from typing import Literal

import pandas as pd

from um2l.comparing import compare


def compare_unless_stopped(
    ours: pd.Series, theirs: pd.Series
) -> Literal["better", "worse", "unclear"]:
    """A method that lacks a seed's score loses: judging its other seeds would flatter it."""
    we_stopped, they_stopped = ours.isna().any(), theirs.isna().any()
    if we_stopped and they_stopped:
        return "unclear"
    if we_stopped or they_stopped:
        return "worse" if we_stopped else "better"
    return compare(ours, theirs)
