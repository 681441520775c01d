"""Share a list of like jobs among the threads, where each alone may be too short to hand over."""

from collections.abc import Callable, Sequence

from um2l.kernels.arrays import spans
from um2l.kernels.threads import in_parallel

_ROWS_PER_TURN = 2**15


def for_each[Thing, Result](
    work: Callable[[Thing], Result], things: Sequence[Thing], n_rows: int
) -> list[Result]:
    """`work` reads about `n_rows` rows for each thing."""
    turns = spans(len(things), _ROWS_PER_TURN // max(n_rows, 1) + 1)
    done = in_parallel(lambda turn: [work(thing) for thing in things[turn]], turns)
    return [result for results in done for result in results]
