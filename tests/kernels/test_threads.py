import threading

import pytest

from um2l.kernels.threads import in_parallel, use_threads


@pytest.mark.parametrize("n_jobs", [1, 2, 5])
def test_nested_results_come_in_order(n_jobs):
    with use_threads(n_jobs):
        rows = in_parallel(lambda i: in_parallel(lambda j: (i, j), range(4)), range(30))
    assert rows == [[(i, j) for j in range(4)] for i in range(30)]


@pytest.mark.parametrize("in_caller", [True, False])
def test_an_error_in_either_thread_is_raised_and_both_work_again(in_caller):
    caller, meeting = threading.get_ident(), threading.Barrier(2, timeout=30)

    def fail(piece):
        meeting.wait()
        if (threading.get_ident() == caller) == in_caller:
            raise KeyError(piece)

    with use_threads(2):
        with pytest.raises(KeyError):
            in_parallel(fail, range(2))
        assert sorted(in_parallel(lambda _: meeting.wait(), range(2))) == [0, 1]
