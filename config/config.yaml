# The quick default: every experiment, on a few seeds and on data that pip can fetch.
# README.md explains each key. paper.yaml changes this into the full protocol.

description: >-
  This is the quick run of config/config.yaml, which shows that every experiment works. It has one
  to three seeds, few data sets and samples of the larger ones, so its ranks are largely chance, and
  it does not give the figures of the README. Those come from the full protocol: make paper.

targets:
  [ablation, patterns, views, convergence, classification, metric_count, circles,
   named_reasons, topics, weak_labels, links, hidden_links, matching, studies]

results: results
downloads: data/downloads
data_mirror: null
replication_page: null

first_seed: 0
seeds_per_job: 10
threads_per_fit: 1

ablation:
  datasets: [autompg, clean1, german, glass, hayes_roth, liver_disorders, segment, sonar]
  seeds: 2
  cases: {test_share: 0.3}
  tables: [error, fit_time]
  protocol: {solver: annealed, n_metrics: classes, penalty: l21, alpha: auto, voting: pooled}
  methods:
    pair_ads:
      label: Pairs ADS
      estimator: &classifier um2l.estimators.classifier.UM2LClassifier
      follows_protocol: true
      options: {constraints: pairs, similarity: ads}
    pair_ovs:
      label: Pairs OVS
      estimator: *classifier
      follows_protocol: true
      options: {constraints: pairs, similarity: ovs}
    pair_rgs:
      label: Pairs RGS
      estimator: *classifier
      follows_protocol: true
      options: {constraints: pairs, similarity: rgs}
    pair_acs:
      label: Pairs ACS
      estimator: *classifier
      follows_protocol: true
      options: {constraints: pairs, similarity: acs}
    triplet_ads:
      label: Triplets ADS
      estimator: *classifier
      follows_protocol: true
      options: {constraints: triplets, similarity: ads}
    triplet_ovs:
      label: Triplets OVS
      estimator: *classifier
      follows_protocol: true
      options: {constraints: triplets, similarity: ovs}
    triplet_rgs:
      label: Triplets RGS
      estimator: *classifier
      follows_protocol: true
      options: {constraints: triplets, similarity: rgs}
    defaults:
      label: UM2L defaults
      estimator: *classifier
    euclidean:
      label: Euclidean
      estimator: sklearn.preprocessing.FunctionTransformer
    nca:
      label: NCA
      estimator: sklearn.neighbors.NeighborhoodComponentsAnalysis

patterns:
  datasets: [syn1, syn2, mfeat]
  seeds: 1
  cases: {max_items: 500, view_size: 10, pairs_per_reason: 1500, test_pairs: 5000}
  tables: [ber, link_auc, reason_share, fit_time]
  figures: [features_by_method, features_by_dataset]
  # The paper's margin objective. Left to themselves, pairs and triplets get the link likelihood.
  protocol: {loss: smooth_hinge}
  methods:
    all_features:
      label: All features
      estimator: um2l.experiments.patterns.all_features.AllFeatures
    km:
      label: KM
      estimator: um2l.baselines.clustering.KM
    sp:
      label: SP
      estimator: um2l.baselines.clustering.SP
    sca:
      label: SCA
      estimator: &sca um2l.baselines.sca.SCA
    ego:
      label: EGO
      estimator: um2l.baselines.ego.EGO
    one_metric:
      label: One metric
      estimator: &pairs um2l.estimators.pairs.UM2LPairs
      follows_protocol: true
      options: {n_metrics: 1}
    alternating:
      label: UM2L alternating
      estimator: &sparsest um2l.experiments.patterns.sparsest.Sparsest
      follows_protocol: true
      options: {solver: alternating}
    alternating_searched:
      label: Search, then alternating
      estimator: *sparsest
      follows_protocol: true
      options: {solver: alternating, from_search: true}
    annealed:
      label: Search, then annealed
      estimator: *sparsest
      follows_protocol: true
      options: {solver: annealed, from_search: true}
    defaults_uncounted:
      label: UM2L defaults, K not given
      estimator: *pairs
      options: {n_metrics: auto}
    defaults:
      label: UM2L defaults
      estimator: *pairs

views:
  datasets: [colour_shape, colour_shape_noisy]
  seeds: 1
  cases: {triplets_per_item: 50}
  tables: [psnmi, weaker_view, view_count, fit_time]
  figures: [views, alpha_sweep]
  protocol: {loss: smooth_hinge, solver: annealed, penalty: trace}
  methods:
    mvte:
      label: MVTE
      estimator: um2l.baselines.mvte.MVTE
    mmtsne:
      label: mmTSNE
      estimator: um2l.baselines.mmtsne.MMTSNE
    sca:
      label: SCA
      estimator: *sca
    ads:
      label: ADS
      estimator: &triplets um2l.estimators.triplets.UM2LTriplets
      follows_protocol: true
      options: {similarity: ads}
    ovs:
      label: OVS
      estimator: *triplets
      follows_protocol: true
      options: {similarity: ovs}
    rgs:
      label: RGS
      estimator: *triplets
      follows_protocol: true
      options: {similarity: rgs}
    defaults:
      label: UM2L defaults
      estimator: *triplets
    ads_by_alpha:
      label: ADS
      estimator: *triplets
      follows_protocol: true
      options: {similarity: ads}
      sweep: {option: alpha, values: [1e-3, 1e-2, 0.1, 1, 10, 100]}

# Its methods are probes, each of which runs what it compares side by side in one job.
convergence:
  datasets: [three_reasons]
  seeds: 1
  cases: {pairs: 4500}
  tables: [prox_timing, deferral, solvers]
  figures: [prox, regret, deferred, solvers]
  methods:
    prox:
      estimator: um2l.experiments.convergence.prox.ProxRace
      options: {repeats: 10}
    deferral:
      estimator: um2l.experiments.convergence.prox.Deferral
    regret:
      estimator: um2l.experiments.convergence.solvers.Regret
    deferred:
      estimator: um2l.experiments.convergence.solvers.DeferredRace
    solvers:
      estimator: um2l.experiments.convergence.solvers.SolverRace

classification:
  datasets: [page_blocks, pendigits]
  seeds: 1
  cases: {validation_share: 0.3, test_share: 0.3, max_rows: 2000, time_limit: 600}
  tables: [error, fit_time, ranks, wins, vote]
  figures: [error, fit_time]
  protocol: {n_metrics: classes, penalty: l21, voting: pooled}
  methods:
    defaults:
      label: UM2L defaults
      group: ours
      estimator: *classifier
    soft:
      label: UM2L soft vote
      group: ours
      estimator: *classifier
      options: {voting: soft}
    ads:
      label: UM2L ADS
      group: ours
      estimator: *classifier
      follows_protocol: true
      options: {similarity: ads}
    rgs:
      label: UM2L RGS
      group: ours
      estimator: *classifier
      follows_protocol: true
      options: {similarity: rgs}
    plml:
      label: PLML
      group: local
      estimator: um2l.baselines.plml.PLML
      options: {grid: {alpha: [0.1, 1, 10, 100]}}
    local_scml:
      label: SCML local
      group: local
      estimator: um2l.baselines.scml.LocalSCML
      options: {grid: {beta: [1e-5, 1e-4, 1e-3, 1e-2]}}
    mmlmnn:
      label: mmLMNN
      group: local
      estimator: um2l.baselines.mmlmnn.MMLMNN
      options: {grid: {n_steps: [2, 6, 20, 60]}}
    isd:
      label: ISD (reconstruction)
      group: local
      estimator: um2l.baselines.isd.ISD
      options: {grid: {loss_weight: [0.03, 0.3, 3, 30]}}
    sca:
      label: SCA (reconstruction)
      group: local
      estimator: um2l.baselines.sca_classifier.SCAClassifier
      options: {grid: {alpha: [5e-5, 3e-4, 2e-3, 1e-2]}}
    itml:
      label: ITML
      group: global
      estimator: um2l.baselines.itml.ITML
      options: {grid: {gamma: [1e-3, 1e-2, 0.1, 10]}}
    lmnn:
      label: LMNN
      group: global
      estimator: um2l.baselines.lmnn.LMNN
      options: {grid: {mu: [0.1, 0.25, 0.5, 0.75]}}
    eig:
      label: EIG
      group: global
      estimator: um2l.baselines.eig.EIG
      options: {grid: {smoothing: [0.01, 0.05, 0.2, 0.5]}}
    scml:
      label: SCML global
      group: global
      estimator: um2l.baselines.scml.SCML
      options: {grid: {beta: [1e-5, 1e-4, 1e-3, 1e-2]}}
    nca:
      label: NCA
      group: global
      estimator: um2l.baselines.nca.NCA
      options: {max_rows: 5000, grid: {n_steps: [24, 12, 6, 3]}}
    euclidean:
      label: Euclidean
      group: plain
      estimator: um2l.baselines.euclidean.Euclidean
    svm:
      label: RBF SVM
      group: general
      estimator: um2l.baselines.svm.standardized_svm
    forest:
      label: Random forest
      group: general
      estimator: sklearn.ensemble.RandomForestClassifier
    boosting:
      label: Boosting
      group: general
      estimator: sklearn.ensemble.HistGradientBoostingClassifier

metric_count:
  datasets: [page_blocks, pendigits]
  seeds: 1
  cases: {validation_share: 0.3, test_share: 0.3, max_rows: 2000, time_limit: 600}
  tables: [error]
  figures: [error]
  protocol: {penalty: l21, voting: pooled}
  methods:
    ads:
      label: UM2L ADS
      estimator: *classifier
      follows_protocol: true
      options: {similarity: ads}
      sweep: &counts {option: n_metrics, values: [1, 2, 5, 10, 15]}
    rgs:
      label: UM2L RGS
      estimator: *classifier
      follows_protocol: true
      options: {similarity: rgs}
      sweep: *counts

# Settings and read-outs were chosen on the four development egos and on generated networks.
circles:
  datasets: [planted_circles]
  seeds: 2
  cases: {smallest_circle: 5, walks: 8, walk_length: 3}
  tables: [ber, f1, plain_ber, plain_f1, count, fit_time]
  figures: [circles]
  protocol: {learns_from: pairs, fits: 4, steps: 3, lift: 1}
  methods:
    km:
      label: KM
      estimator: um2l.baselines.clustering.KM
      follows_protocol: true
      options: {cluster: items}
    sp:
      label: SP
      estimator: um2l.baselines.clustering.SP
      follows_protocol: true
      options: {cluster: items}
    sca:
      label: SCA
      estimator: um2l.baselines.sca.SCA
      follows_protocol: true
      options: {rank: diagonal, alpha: 1e-3, n_init: 1, max_iter: 40}
    ego:
      label: EGO
      estimator: um2l.baselines.ego.EGO
      follows_protocol: true
      options: {alpha: 10, learns_from: friendships, fits: 1, lift: 1.5}
    graph_spectral:
      label: Graph spectral
      estimator: um2l.baselines.graph_spectral.GraphSpectral
      follows_protocol: true
      options: {regularization: 0.1, learns_from: friendships}
    um2l_profiles:
      label: UM2L on profiles
      estimator: um2l.estimators.pairs.UM2LPairs
      follows_protocol: true
      options:
        loss: smooth_hinge
        rank: diagonal
        alpha: 1e-3
        max_iter: 60
        solver_options: {search: false, temperatures: [2, 0.5, 0.1]}
    defaults_no_count:
      label: UM2L defaults, number not given
      estimator: um2l.estimators.pairs.UM2LPairs
      follows_protocol: true
      options: {learns_from: friendships, fits: 1, count_as: null}
    defaults:
      label: UM2L defaults
      estimator: um2l.estimators.pairs.UM2LPairs
      follows_protocol: true
      options: {learns_from: friendships, fits: 1, count_as: n_groups}

named_reasons:
  datasets: [planted_subjects]
  seeds: 1
  cases: {test_share: 0.3}
  tables: [known_links, unseen_links, words, fit_time]
  methods:
    midpoints:
      label: KM on link midpoints
      estimator: um2l.experiments.named_reasons.midpoints.Midpoints
    defaults:
      label: UM2L defaults
      estimator: um2l.estimators.pairs.UM2LPairs

# Here and under weak_labels, each alpha was chosen on seeds from 100. Nothing was for the defaults.
topics:
  datasets: [reuters8]
  seeds: 1
  cases: {most_per_class: 150, test_share: 0.3, triplets: 10000, test_triplets: 5000}
  tables: [accuracy, coherence, distinct_words, fit_time]
  figures: [clouds, shared_clouds]
  protocol:
    {loss: smooth_hinge, n_metrics: 6, rank: diagonal, penalty: identity, max_iter: 60, tol: 1e-3,
     solver_options: {search: false}}
  methods:
    cosine:
      label: Cosine
      estimator: um2l.experiments.topics.cosine.Cosine
    one_metric:
      label: One metric
      estimator: um2l.estimators.triplets.UM2LTriplets
      follows_protocol: true
      options: {n_metrics: 1, alpha: 1e-3}
    ovs:
      label: OVS
      estimator: um2l.estimators.triplets.UM2LTriplets
      follows_protocol: true
      options: {similarity: ovs, alpha: 1e-2}
    ads:
      label: ADS
      estimator: um2l.estimators.triplets.UM2LTriplets
      follows_protocol: true
      options: {alpha: 2e-4}
    one_low_rank:
      label: One metric, low rank
      estimator: um2l.estimators.triplets.UM2LTriplets
      follows_protocol: true
      options: {n_metrics: 1, rank: 32, penalty: trace, alpha: auto}
    ads_low_rank:
      label: ADS, low rank
      estimator: um2l.estimators.triplets.UM2LTriplets
      follows_protocol: true
      options: {rank: 16, penalty: trace, alpha: auto}
    defaults:
      label: UM2L defaults
      estimator: um2l.estimators.triplets.UM2LTriplets
      options: {reads: texts}
    defaults_pairs:
      label: UM2L defaults, on pairs
      estimator: um2l.estimators.pairs.UM2LPairs
      options: {reads: texts, learns_from: pairs}

weak_labels:
  datasets: [digit_pairs]
  seeds: 3
  cases: {shown: 20}
  tables: [average_precision, first_proposal, fit_time]
  figures: [sheet]
  protocol:
    {constraints: pairs, n_targets: 30, n_impostors: 30, penalty: identity, max_iter: 30, tol: 1e-3}
  methods:
    frequency:
      label: Label frequency
      estimator: um2l.experiments.weak_labels.plain.LabelFrequency
    euclidean:
      label: Euclidean
      estimator: um2l.experiments.weak_labels.plain.EuclideanVote
    # The best single metric that we found for the digits, and the best for the scenes.
    one_metric_pairs:
      label: One metric, pairs
      estimator: um2l.estimators.classifier.UM2LClassifier
      follows_protocol: true
      options: {n_metrics: 1, rank: full, alpha: 1e-2}
    one_metric_triplets:
      label: One metric, triplets
      estimator: um2l.estimators.classifier.UM2LClassifier
      follows_protocol: true
      options:
        {n_metrics: 1, rank: full, alpha: 3e-3, constraints: triplets, n_targets: 10, n_impostors: 10}
    ovs:
      label: OVS
      estimator: um2l.estimators.classifier.UM2LClassifier
      follows_protocol: true
      options: {similarity: ovs, n_metrics: 5, rank: diagonal, alpha: 1e-5}
    # Likewise for several metrics.
    ads_diagonal:
      label: ADS, diagonal
      estimator: um2l.estimators.classifier.UM2LClassifier
      follows_protocol: true
      options: {n_metrics: 5, rank: diagonal, alpha: 1e-4, n_targets: 100, n_impostors: 100}
    ads_low_rank:
      label: ADS, low rank
      estimator: um2l.estimators.classifier.UM2LClassifier
      follows_protocol: true
      options: {n_metrics: 20, rank: 32, penalty: trace, alpha: 1.5e-3}
    defaults:
      label: UM2L defaults
      estimator: um2l.estimators.classifier.UM2LClassifier

# Ours runs at its defaults. The two networks were chosen before any method had run on them.
links:
  datasets: [air_traffic, lastfm]
  seeds: 1
  cases: {test_share: 0.3}
  tables: [average_precision, auc, against_best, calibration, yes_answers, fit_time]
  figures: [precision_recall, calibration]
  methods:
    um2l:
      label: UM2L
      group: ours
      estimator: *pairs
    boosting:
      label: Boosting
      estimator: um2l.baselines.link_rivals.BoostedLinks
    logistic:
      label: Logistic regression
      estimator: um2l.baselines.link_rivals.LogisticLinks
    distance:
      label: Plain distance
      estimator: um2l.baselines.link_rivals.PlainDistance

hidden_links:
  datasets: [air_traffic, lastfm]
  seeds: 1
  cases: {test_share: 0.1, n_suggestions: 10}
  tables: [recall, against_rivals]
  methods:
    um2l:
      label: UM2L
      estimator: *pairs
    adamic_adar:
      label: Adamic-Adar
      estimator: um2l.baselines.shared_contacts.AdamicAdar
    resource_allocation:
      label: Resource allocation
      estimator: um2l.baselines.shared_contacts.ResourceAllocation

# A data set keeps its fixed split of pairs, unless its entry has an `unseen_share`.
matching:
  datasets: [records, records_unseen]
  seeds: 1
  cases: {}
  tables: [f1, unseen_records]
  methods:
    um2l:
      label: UM2L
      group: ours
      estimator: *pairs
    boosting:
      label: Boosting
      estimator: um2l.baselines.match_rivals.BoostedMatches

# Not among the default targets, since no package index has the real judgements.
materials:
  datasets: [judged_items]
  seeds: 1
  cases: {test_share: 0.3}
  tables: [no_features, unseen_items, fit_time]
  methods:
    um2l_no_features:
      label: UM2L, no features
      estimator: *triplets
      options: {task: no_features}
    tste:
      label: t-STE
      estimator: um2l.baselines.tste.TSTE
      options: {task: no_features}
    um2l:
      label: UM2L
      estimator: *triplets
      options: {task: unseen_items}
    boosting:
      label: Boosting
      estimator: um2l.baselines.triplet_rivals.BoostedTriplets
      options: {task: unseen_items}
    logistic:
      label: Logistic regression
      estimator: um2l.baselines.triplet_rivals.LogisticTriplets
      options: {task: unseen_items}
    euclidean:
      label: Euclidean
      estimator: um2l.baselines.triplet_rivals.EuclideanTriplets
      options: {task: unseen_items}

# The benchmark runs only when it is named: `make ARGS=speed`.
speed:
  datasets: [german, segment, spambase, page_blocks, optdigits, satimage, pendigits, letter]
  peers: [nca, pylmnn, metric_learn, mlpack]
  networks: [lazega, friends, twitch, flights, cora, aaai14, air_traffic, lastfm]
  release: 6b32745
  python: null
  cap: {seconds: 15, gigabytes: 6}
  alpha: 0.03
  sizes:
    {large: 100000, texts: 20000, threads: 50000, doors: [500, 5000], records: 1000000,
     embeddings: 10000, predicting: 1000000}
  overhead_of: [all]

# Your own tables: one entry for each, with the options of `um2l fit`.
studies:
  example:
    packaged: true
    items: data/examples/customers.csv
    id: customer
    pairs: data/examples/pairs.csv
