# By experiment: the methods that are the paper's own, a heading for each table (which holds its own
# caption), and a caption for each figure. {last} is the name of the last method.
any:
  tables:
    fit_time: Fit time
ablation:
  papers:
    [pair_ads, pair_ovs, pair_rgs, pair_acs, triplet_ads, triplet_ovs, triplet_rgs,
     triplet_ads_alternating]
  tables:
    error: "Table 2: test error of each variant"
    solvers: Test error by solver
patterns:
  papers: [alternating]
  tables:
    ber: "Table 1: the features behind each reason"
    link_auc: Ranking of unseen pairs
    reason_share: Links that are given their true reason
  figures:
    features_by_method: >-
      The features that each method finds for each reason, against the true ones, on the first data
      set and seed. It illustrates Table 1 of the TPAMI supplement.
    features_by_dataset: >-
      The features that {last} finds for each reason, against the true ones, on the first seed of
      each data set.
views:
  papers: [ads, ovs, rgs]
  tables:
    psnmi: "Table 3: how well the views show colour and shape"
    weaker_view: "Table 3: the weaker view"
    view_count: Number of views
  figures:
    views: >-
      The two views that each method finds, on the first seed (TPAMI supplement, Figure 1; NIPS
      supplement, Figure 6).
    alpha_sweep: How the views merge and vanish as the penalty of ADS grows, on the first seed.
convergence:
  tables:
    prox_timing: Time of the proximal step
    deferral: "Theorem 2: deferring the proximal step"
    solvers: Where each solver stops
  figures:
    prox: >-
      The objective of the symmetric l2,1 proximal step by iteration (TPAMI supplement, Figure 2;
      NIPS supplement, Figure 1).
    regret: The average regret of the stochastic solver (NIPS supplement, Theorem 1).
    deferred: >-
      The stochastic solver, with its proximal step taken every time or deferred (NIPS supplement,
      Theorem 2).
    solvers: >-
      The objective against processor time for the annealed, alternating and stochastic solvers,
      from the same start.
classification:
  papers: [ads, rgs]
  tables:
    error: "Figure 2 in numbers: test error"
    ranks: Ranks
    wins: Wins and losses, by the paired test
    vote: What the vote contributes
  figures:
    error: The test error of every method, by group (NIPS supplement, Figure 2).
    fit_time: The processor time of every method, tuning included.
metric_count:
  papers: [ads, rgs]
  tables:
    error: "Figure 3 in numbers: test error by the number of metrics"
  figures:
    error: >-
      The test error against the number of metrics, with the number of classes marked (NIPS
      supplement, Figure 3).
circles:
  papers: [um2l_profiles]
  tables:
    ber: Error of the circles
    f1: F1 of the circles
    plain_ber: Error of the circles, without spreading
    plain_f1: F1 of the circles, without spreading
    count: Number of circles
  figures:
    circles: >-
      Each true circle of the first ego, beside the circle of {last} that is matched with it, on the
      first seed. The lines are friendships.
named_reasons:
  tables:
    known_links: Reasons for the known links
    unseen_links: Reasons for links among unseen papers
    words: The words of each group
topics:
  papers: [ovs, ads]
  tables:
    accuracy: Accuracy on unseen triplets
    coherence: Coherence of the topics
    distinct_words: Distinct words of the topics
  figures:
    clouds: >-
      The words that each metric weighs most, on the first data set and seed (NIPS supplement,
      section 4.3).
    shared_clouds: >-
      The words that each metric's close pairs or each group's members share, on the first data set
      and seed. A metric that decides no close pair has no cloud.
weak_labels:
  papers: [ovs]
  tables:
    average_precision: Ranking of the hidden labels
    first_proposal: First proposals that are right
  figures:
    sheet: >-
      A random sample of the pictures with a hidden label, each with its given label and the first
      proposal of {last} (NIPS supplement, Figure 5). The natural scenes are for academic use only.
links:
  tables:
    average_precision: Average precision on unseen items
    auc: AUC on unseen items
    against_best: Against the best rival
    calibration: Calibration
    yes_answers: Precision and recall of the yes answers
    published_split: A published split
  figures:
    precision_recall: >-
      Precision against recall over all pairs of held-out items, on the first seed. Higher is better.
      Each panel has its own scale, and the dashed line is the share of pairs that are links.
    calibration: >-
      The share of unseen pairs that are links against their mean probability, in six bands of each
      method's ranking, pooled over the splits. Nearer to the diagonal is better; below it, a method
      promises too many links. A band with no link is not drawn.
hidden_links:
  tables:
    recall: Recall of hidden links
    against_rivals: Against each rival
    published_protocol: AUC under the published protocol
matching:
  tables:
    f1: F1 on the fixed splits
    unseen_records: Average precision on unseen records
materials:
  tables:
    no_features: Accuracy without features
    unseen_items: Accuracy on unseen items
