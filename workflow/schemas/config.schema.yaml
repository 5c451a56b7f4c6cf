$schema: https://json-schema.org/draft/2020-12/schema
description: >-
  The configuration, as config/README.md explains it. pipeline/settings.py adds the names of the
  methods' options, from methods.py, and the kinds of figure, from pipeline/kinds.py.
type: object
additionalProperties: false
required: [seed, samples, repeats, batch_size]
properties:
  seed: {type: integer, minimum: 0}
  samples: {$ref: "#/$defs/samples"}
  repeats: {$ref: "#/$defs/repeats"}
  batch_size: {$ref: "#/$defs/repeats"}
  experiments:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties:
      type: object
      properties:
        model: {enum: [equilibrium, kinetic, pairwise, groups, scenarios, map]}
  figures:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {$ref: "#/$defs/figure"}
  plots:
    type: object
    additionalProperties: false
    properties:
      style: {type: string}
      width: {type: number, minimum: 2, maximum: 30}
      formats: {type: array, uniqueItems: true, items: {enum: [png, pdf, svg, eps]}}
  datasets:
    type: object
    propertyNames: {$ref: "#/$defs/name"}
    additionalProperties: {type: object}  # whose keys `spinfer fit` checks

$defs:
  name: {type: string, pattern: "^[A-Za-z0-9][A-Za-z0-9_-]{0,79}(?!\\n)$"}
  samples: {type: integer, minimum: 2, maximum: 10000000}
  repeats: {type: integer, minimum: 1, maximum: 1000000}
  strength: {type: number, minimum: -1000, maximum: 1000}
  strengths: {type: [number, array], minItems: 1, minimum: -1000, maximum: 1000}
  sweep: {$ref: "#/$defs/strengths", uniqueItems: true, items: {$ref: "#/$defs/strength"}}
  matrix:
    $ref: "#/$defs/strengths"
    items: {$ref: "#/$defs/strengths", items: {$ref: "#/$defs/strength"}}
  sample_sizes:
    {type: [integer, array], minimum: 2, maximum: 10000000, minItems: 1, uniqueItems: true,
     items: {$ref: "#/$defs/samples"}}
  list: {type: array, minItems: 1, uniqueItems: true}
  counts:
    $ref: "#/$defs/list"
    items: {type: integer, minimum: 1, maximum: 100000000000}
  words: {type: array, uniqueItems: true, items: {type: string}}
  names: {$ref: "#/$defs/list", items: {type: string}}
  probabilities:
    $ref: "#/$defs/list"
    items: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}

  equilibrium:
    additionalProperties: false
    required: [J, h, N]
    properties:
      <<: &grouped
        <<: &fitted
          model: {}
          N: {$ref: "#/$defs/counts"}
          repeats: {$ref: "#/$defs/repeats"}
          methods: {$ref: "#/$defs/names"}
          assumed: {$ref: "#/$defs/words"}
        J: {$ref: "#/$defs/matrix"}
        h: {$ref: "#/$defs/matrix"}
        shares: {type: array, items: {type: number, exclusiveMinimum: 0, maximum: 100000000}}
        samples: {$ref: "#/$defs/sample_sizes"}
      peak: {enum: [minor]}
      timed: {type: boolean}

  groups:
    additionalProperties: false
    required: [J, h, N]
    properties: *grouped

  kinetic:
    additionalProperties: false
    required: [couplings, N]
    properties:
      <<: &network
        <<: *fitted
        couplings: {$ref: "#/$defs/names"}
        strength: {$ref: "#/$defs/sweep"}
        h: {$ref: "#/$defs/sweep"}
      T: {$ref: "#/$defs/counts"}
      steps_per_spin: {type: integer, minimum: 2}
      timed: {type: boolean}

  pairwise:
    additionalProperties: false
    required: [couplings, N]
    properties:
      <<: *network
      samples: {$ref: "#/$defs/sample_sizes"}

  scenarios:
    additionalProperties: false
    required: [scenario, N, T]
    properties:
      <<: *fitted
      scenario:
        $ref: "#/$defs/names"
        items:
          enum: [links, bursts, slow-drive, fast-drive, signed-drive, two-drives, links-and-drive]
      T: {$ref: "#/$defs/counts"}

  map:
    additionalProperties: false
    required: [N, nu, chi, T]
    properties:
      model: {}
      N: {$ref: "#/$defs/counts", items: {maximum: 2000}}
      nu: {$ref: "#/$defs/probabilities"}
      chi: {$ref: "#/$defs/probabilities"}
      T: {type: integer, minimum: 1000, maximum: 100000000}
      assumed: {$ref: "#/$defs/words"}

  figure:
    type: object
    additionalProperties: false
    required: [kind, experiment]
    properties:
      experiment: {$ref: "#/$defs/names"}
      timing: {type: string}
      groups: {type: string}
      N: {$ref: "#/$defs/counts"}
      methods: {$ref: "#/$defs/names"}
      show: {enum: [J, h]}
      caption: {type: string}
      assumed: {$ref: "#/$defs/words"}
