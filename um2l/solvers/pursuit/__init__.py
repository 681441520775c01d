"""The search that starts `annealed` on links: find reasons, set their links aside, look again."""
