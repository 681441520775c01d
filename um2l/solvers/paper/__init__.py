"""The solvers of the paper, which work on the matrices themselves."""
