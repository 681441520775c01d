"""How fast the proximal steps and the solvers converge."""
