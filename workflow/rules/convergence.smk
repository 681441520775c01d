rule convergence:
    """Figure 1 and the two theorems of the NIPS supplement, and a race of the three solvers."""
    input:
        tables("convergence"),
        figures("convergence"),
