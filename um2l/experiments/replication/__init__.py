"""The claims of the two supplements, judged by fixed rules on the scores of a run."""
