# A caption for each figure, by experiment. A table holds its own.
patterns:
  features_by_method: >-
    The features that each method finds for each reason, against the true ones, on the first data
    set and seed. It illustrates Table 1 of the TPAMI supplement.
  features_by_dataset: >-
    The features that the last method finds for each reason, against the true ones, on the first
    seed of each data set.
views:
  views: >-
    The two views that each method finds, on the first seed (TPAMI supplement, Figure 1; NIPS
    supplement, Figure 6).
  alpha_sweep: How the views merge and vanish as the penalty grows, on the first seed.
convergence:
  prox: >-
    The objective of the symmetric l2,1 proximal step by iteration (TPAMI supplement, Figure 2; NIPS
    supplement, Figure 1).
  regret: The average regret of the stochastic solver (NIPS supplement, Theorem 1).
  deferred: >-
    The stochastic solver, with its proximal step taken every time or deferred (NIPS supplement,
    Theorem 2).
  solvers: The objective against processor time for the three solvers, from the same start.
classification:
  error: The test error of every method, by group (NIPS supplement, Figure 2).
  fit_time: The processor time of every method, tuning included.
metric_count:
  error: >-
    The test error against the number of metrics, with the number of classes marked (NIPS
    supplement, Figure 3).
circles:
  circles: >-
    Each true circle of the first ego, beside the circle of the last method that is matched with
    it, on the first seed. The lines are friendships.
topics:
  clouds: >-
    The leading words of each metric, on the first data set and seed (NIPS supplement, section
    4.3): by the metric's weights, or by what its close pairs share. A metric that decides no close
    pair has no shared words, and no cloud.
weak_labels:
  sheet: >-
    A random sample of the pictures with a hidden label, each with its given label and the last
    method's first proposal (NIPS supplement, Figure 5). The natural scenes are for academic use only.
links:
  precision_recall: >-
    Precision against recall over all pairs of held-out items, on the first seed. Higher is better.
    Each panel has its own scale, and the dashed line is the share of pairs that are links.
  calibration: >-
    The share of unseen pairs that are links against their mean probability, in six bands of each
    method's ranking, pooled over the splits. Nearer to the diagonal is better; below it, a method
    promises too many links. A band with no link is not drawn.
