# The quick default: every experiment, on a few seeds and on data that pip can fetch.
# README.md explains each key. paper.yaml changes this into the full protocol.

targets: [ablation, patterns, views, convergence, studies]

results: results
downloads: data/downloads
data_mirror: null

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
      options: {n_metrics: 1}
    alternating:
      label: UM2L alternating
      estimator: *pairs
      options: {solver: alternating}
    annealed:
      label: UM2L annealed
      estimator: *pairs

views:
  datasets: [colour_shape, colour_shape_noisy]
  seeds: 1
  cases: {triplets_per_item: 50}
  tables: [psnmi, weaker_view, view_count, fit_time]
  figures: [views, alpha_sweep]
  protocol: {solver: annealed, penalty: trace}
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
    ads_by_alpha:
      label: ADS
      estimator: *triplets
      follows_protocol: true
      options: {similarity: ads}
      sweep: {option: alpha, values: [1e-3, 1e-2, 0.1, 0.3, 1, 3]}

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

# Your own tables: one entry for each, with the options of `um2l fit`.
studies:
  example:
    packaged: true
    items: data/examples/customers.csv
    id: customer
    pairs: data/examples/pairs.csv
