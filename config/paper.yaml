# The full protocol, laid over config.yaml. Some of its data come from addresses or a mirror.

description: This is the full protocol of config/paper.yaml.

targets:
  [ablation, patterns, views, convergence, classification, metric_count, circles,
   named_reasons, topics, weak_labels, links, hidden_links, matching, materials, studies]

# Written by the target `replication` alone.
replication_page: docs/results.md

ablation:
  datasets:
    [autompg, clean1, german, glass, hayes_roth, heart_statlog, house_votes, liver_disorders,
     segment, sonar]
  seeds: 30
  tables: [error, fit_time, solvers]
  methods:
    triplet_ads_alternating:
      label: Triplets ADS, alternating
      estimator: um2l.estimators.classifier.UM2LClassifier
      follows_protocol: true
      options: {constraints: triplets, similarity: ads, solver: alternating}
      seeds: 5

patterns:
  datasets: [syn1, syn2, mfeat, ad, reuters, movies617, 3sources]
  seeds: 10

views:
  datasets: [objects, objects_noisy, colour_shape, colour_shape_noisy]
  seeds: 10
  methods:
    ads_by_alpha:
      seeds: 2

convergence:
  seeds: 5
  methods:
    prox:
      options: {repeats: 100}

classification:
  datasets: [page_blocks, reuters8, spambase, optdigits, pendigits, satimage, waveform, letter]
  seeds: 3
  cases: {max_rows: null}

metric_count:
  datasets: [page_blocks, reuters8, pendigits, satimage]
  seeds: 3
  cases: {max_rows: null}
  methods:
    ads:
      sweep: &counts {option: n_metrics, values: [1, 2, 3, 5, 6, 8, 10, 15, 20]}
    rgs:
      sweep: *counts

circles:
  datasets: [ego414, ego348, ego686, ego698, ego1684, ego3980]
  seeds: 3

named_reasons:
  datasets: [aaai14_subjects]
  seeds: 5

topics:
  datasets: [icml, reuters8]
  seeds: 5

weak_labels:
  datasets: [scenes, digit_pairs]
  seeds: 5

links:
  datasets: [lazega, friends, twitch, flights, cora, aaai14, air_traffic, lastfm, citeseer]
  seeds: 3
  seeds_by_dataset: {lazega: 10}
  tables:
    [average_precision, auc, against_best, calibration, yes_answers, published_split, fit_time]

hidden_links:
  datasets:
    [lazega, friends, twitch, flights, cora, aaai14, air_traffic, lastfm, citeseer_whole,
     cora_split, citeseer_split]
  seeds: 3
  seeds_by_dataset: {lazega: 10}
  tables: [recall, against_rivals, published_protocol, fit_time]

matching:
  datasets: [dblp_acm, amazon_google, abt_buy, dblp_acm_unseen]
  seeds: 3
  tables: [f1, unseen_records, fit_time]

materials:
  datasets: [materials]
  seeds: 3
