$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's configuration. config/README.md explains each key.
type: object
additionalProperties: false
properties:
  description: {type: string}
  targets:
    type: array
    minItems: 1
    items:
      enum:
        [ablation, patterns, views, convergence, classification, metric_count, circles,
         named_reasons, topics, weak_labels, links, hidden_links, matching, materials, studies]
  results: {$ref: "#/$defs/path"}
  downloads: {$ref: "#/$defs/path"}
  data_mirror: {type: [string, "null"]}
  replication_page: {type: [string, "null"], pattern: '^[^{}]+$'}
  first_seed: {type: integer, minimum: 0}
  seeds_per_job: {$ref: "#/$defs/count"}
  threads_per_fit: {$ref: "#/$defs/count"}

  ablation:
    $ref: "#/$defs/experiment"
    properties:
      tables: {items: {enum: [error, fit_time, solvers]}}
      cases:
        additionalProperties: false
        properties:
          test_share: {$ref: "#/$defs/share"}

  patterns:
    $ref: "#/$defs/experiment"
    properties:
      tables: {items: {enum: [ber, link_auc, reason_share, fit_time]}}
      figures: {items: {enum: [features_by_method, features_by_dataset]}}
      cases:
        additionalProperties: false
        properties:
          max_items: {$ref: "#/$defs/count"}
          view_size: {$ref: "#/$defs/count"}
          pairs_per_reason: {$ref: "#/$defs/count"}
          test_pairs: {$ref: "#/$defs/count"}

  views:
    $ref: "#/$defs/experiment"
    properties:
      tables: {items: {enum: [psnmi, weaker_view, view_count, fit_time]}}
      figures: {items: {enum: [views, alpha_sweep]}}
      cases:
        additionalProperties: false
        properties:
          triplets_per_item: {$ref: "#/$defs/count"}

  convergence:
    $ref: "#/$defs/experiment"
    properties:
      tables: {items: {enum: [prox_timing, deferral, solvers]}}
      figures: {items: {enum: [prox, regret, deferred, solvers]}}
      cases:
        additionalProperties: false
        properties:
          pairs: {$ref: "#/$defs/count"}

  classification:
    $ref: "#/$defs/experiment"
    properties:
      tables: {items: {enum: [error, fit_time, ranks, wins, vote]}}
      figures: {items: {enum: [error, fit_time]}}
      cases: {$ref: "#/$defs/three_parts"}

  metric_count:
    $ref: "#/$defs/experiment"
    properties:
      tables: {items: {enum: [error]}}
      figures: {items: {enum: [error]}}
      cases: {$ref: "#/$defs/three_parts"}
      methods: {additionalProperties: {required: [sweep]}}

  circles:
    $ref: "#/$defs/experiment"
    properties:
      tables: {items: {enum: [ber, f1, plain_ber, plain_f1, count, fit_time]}}
      figures: {items: {enum: [circles]}}
      cases:
        additionalProperties: false
        properties:
          smallest_circle: {$ref: "#/$defs/count"}
          walks: {$ref: "#/$defs/count"}
          walk_length: {$ref: "#/$defs/count"}

  named_reasons:
    $ref: "#/$defs/experiment"
    properties:
      tables: {items: {enum: [known_links, unseen_links, words, fit_time]}}
      cases:
        additionalProperties: false
        properties:
          test_share: {$ref: "#/$defs/share"}

  topics:
    $ref: "#/$defs/experiment"
    properties:
      tables: {items: {enum: [accuracy, coherence, distinct_words, fit_time]}}
      figures: {items: {enum: [clouds, shared_clouds]}}
      cases:
        additionalProperties: false
        properties:
          most_per_class: {$ref: "#/$defs/count"}
          test_share: {$ref: "#/$defs/share"}
          triplets: {$ref: "#/$defs/count"}
          test_triplets: {$ref: "#/$defs/count"}

  weak_labels:
    $ref: "#/$defs/experiment"
    properties:
      tables: {items: {enum: [average_precision, first_proposal, fit_time]}}
      figures: {items: {enum: [sheet]}}
      cases:
        additionalProperties: false
        properties:
          shown: {$ref: "#/$defs/count"}

  links:
    $ref: "#/$defs/experiment"
    properties:
      tables:
        items:
          enum:
            [average_precision, auc, against_best, calibration, yes_answers, published_split,
             fit_time]
      figures: {items: {enum: [precision_recall, calibration]}}
      cases: &held_out_items
        additionalProperties: false
        properties:
          test_share: {$ref: "#/$defs/share"}

  hidden_links:
    $ref: "#/$defs/experiment"
    properties:
      tables: {items: {enum: [recall, against_rivals, published_protocol, fit_time]}}
      figures: {maxItems: 0}
      cases:
        additionalProperties: false
        properties:
          test_share: {$ref: "#/$defs/share"}
          n_suggestions: {$ref: "#/$defs/count"}

  matching:
    $ref: "#/$defs/experiment"
    properties:
      tables: {items: {enum: [f1, unseen_records, fit_time]}}
      figures: {maxItems: 0}
      cases:
        additionalProperties: false
        properties:
          unseen_share: {$ref: "#/$defs/share"}

  materials:
    $ref: "#/$defs/experiment"
    properties:
      tables: {items: {enum: [no_features, unseen_items, fit_time]}}
      figures: {maxItems: 0}
      cases: *held_out_items
      methods:
        additionalProperties:
          required: [options]
          properties:
            options:
              required: [task]
              properties:
                task: {enum: [no_features, unseen_items]}

  speed:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/names"}
      peers: {$ref: "#/$defs/names", items: {enum: [nca, pylmnn, metric_learn, mlpack]}}
      networks: {$ref: "#/$defs/names"}
      release: {type: [string, "null"], pattern: "^\\w"}
      python: {type: [string, "null"]}
      cap:
        type: object
        additionalProperties: false
        properties:
          seconds: {type: number, exclusiveMinimum: 0}
          gigabytes: {type: number, minimum: 1}
      alpha: {type: number, exclusiveMinimum: 0}
      sizes:
        type: object
        additionalProperties: false
        properties:
          large: &many_items {type: integer, minimum: 1000}
          texts: *many_items
          threads: *many_items
          doors: {type: array, minItems: 1, items: {type: integer, minimum: 200}}
          records: {type: integer, minimum: 20000}
          embeddings: *many_items
          predicting: *many_items
      overhead_of: {$ref: "#/$defs/names"}

  studies:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: [object, "null"]
      additionalProperties: false
      required: [items]
      properties:
        packaged: {type: boolean}
        items: {$ref: "#/$defs/path"}
        other_items: {$ref: "#/$defs/path"}
        pairs: {$ref: "#/$defs/path"}
        triplets: {$ref: "#/$defs/path"}
        id: {type: string}
        other_id: {type: string}
        label: {type: string}
        ignore: {type: array, items: {type: string}}
        categories: {type: array, items: {type: string}}
        column_kinds:
          type: object
          additionalProperties: {enum: [number, date, time, category, text, tags, place, vector]}
        missing: {type: array, items: {type: [string, number]}}
        label_separator: {type: string}
        roles: {type: object, additionalProperties: {type: string}}
        skip_unknown: {type: boolean}
        decimal: {type: string}
        dates: {type: string}
        folds: {type: integer, minimum: 0, maximum: 100, not: {const: 1}}
        suggestions: {$ref: "#/$defs/count"}
        suggestion_jobs: {$ref: "#/$defs/count"}
        seed: {type: integer, minimum: 0}
        model: {type: object}

  wheels:
    type: object
    additionalProperties:
      type: object
      additionalProperties: false
      required: [requirement, sha256]
      properties:
        requirement: {type: string, pattern: '^\w[\w.-]*==[\w.]+$'}
        sha256: {$ref: "#/$defs/sha256"}
        platform: {$ref: "#/$defs/name"}
        python: {type: integer}
      dependentRequired: {platform: [python], python: [platform]}
  catalogue:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/dataset"}

$defs:
  count: {type: integer, minimum: 1}
  share: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  name: {type: string, pattern: '^\w+$'}
  names: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/name"}}
  dotted_name: {type: string, pattern: '^\w+(\.\w+)+$'}
  path: {type: string, pattern: '^[^{}]+$'}
  sha256: {type: string, pattern: '^[0-9a-f]{64}$'}

  three_parts:
    additionalProperties: false
    properties:
      validation_share: {$ref: "#/$defs/share"}
      test_share: {$ref: "#/$defs/share"}
      max_rows: {type: [integer, "null"], minimum: 10}
      time_limit: {type: number, exclusiveMinimum: 0}

  experiment:
    type: object
    additionalProperties: false
    properties:
      datasets: {$ref: "#/$defs/names"}
      seeds: {$ref: "#/$defs/count"}
      seeds_by_dataset: {type: object, additionalProperties: {$ref: "#/$defs/count"}}
      cases: {type: object}
      protocol: {type: object}
      methods:
        type: object
        propertyNames: {$ref: "#/$defs/name"}
        additionalProperties: {$ref: "#/$defs/method"}
      only: {$ref: "#/$defs/names"}
      tables: {type: array, uniqueItems: true}
      figures: {type: array, uniqueItems: true}

  method:
    type: object
    additionalProperties: false
    required: [estimator]
    properties:
      label: {type: string}
      estimator: {$ref: "#/$defs/dotted_name"}
      group: {enum: [ours, local, global, plain, general]}
      follows_protocol: {type: boolean}
      options: {type: object}
      seeds: {$ref: "#/$defs/count"}
      sweep:
        type: object
        additionalProperties: false
        required: [option, values]
        properties:
          option: {$ref: "#/$defs/name"}
          values: {type: array, minItems: 1, uniqueItems: true, items: {type: number}}

  dataset:
    type: object
    additionalProperties: false
    required: [title, credit, terms]
    if: {required: [generator]}
    else: {required: [files, reader]}
    properties:
      title: {type: string}
      credit: {type: string}
      terms: {type: string}
      stand_in_for: {type: string}
      published_as: {$ref: "#/$defs/name"}
      files: {type: array, minItems: 1, items: {$ref: "#/$defs/file"}}
      reader:
        enum:
          [labelled, texts, view_files, view_columns, view_cells, colour_shape, ego_network,
           programmes, pictures, lawyers, friends, streamers, flights, citations, split_citations,
           whole_citations, matched_tables,
           subjects, papers, orange_network, materials]
      options: {type: object}
      same_draws_as: {$ref: "#/$defs/name"}
      cases: {type: object}
      generator:
        type: object
        additionalProperties: false
        required: [function]
        properties:
          function: {$ref: "#/$defs/dotted_name"}
          options: {type: object}

  file:
    type: object
    additionalProperties: false
    required: [path, sha256]
    if: {required: [url]}
    else: {required: [wheel, member]}
    properties:
      path: {type: string, pattern: '^\w[^{}/]*(/\w[^{}/]*)*$'}
      sha256: {$ref: "#/$defs/sha256"}
      url: {type: string, pattern: '^https?://'}
      wheel: {type: string}
      member: {type: string}
      count: {$ref: "#/$defs/count"}
      names: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
      archive:
        type: object
        additionalProperties: false
        required: [url, member]
        properties:
          url: {type: string, pattern: '^https?://'}
          member: {type: string}
