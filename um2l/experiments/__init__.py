"""The experiments of the paper, and the stages that they share."""
