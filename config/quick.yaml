# The same figures, small: snakemake --cores 2 --configfile config/quick.yaml

samples: 300
repeats: 5

experiments:
  kim_time: {N: [10, 30, 100, 300]}
  kim_accuracy: {N: [30], repeats: 50}
  plane: {J: [0.5, 1.0, 1.5], h: [0, 0.01, 0.1]}
  coverage: {repeats: 40}
  coverage_three_states: {N: [200], repeats: 40}
  learning: {N: [12], T: [200, 1000], repeats: 2}
  confounded: {scenario: [links, slow-drive], N: [10], T: [5000], repeats: 2}
  sparse_pairs: {N: [12], samples: [300, 3000], repeats: 2, methods: [pseudo-likelihood, decimation]}
  hidden_groups: {N: [30], samples: [100, 1000], repeats: 2}
