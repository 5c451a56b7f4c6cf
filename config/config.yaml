# The papers' experiments, at their scale. config/README.md explains every key.
# `assumed` lists what a paper's text leaves open; `grid` means the points in a stated range of N.

seed: 2017
samples: 1000 # M, in each repeat of an equilibrium experiment
repeats: 20
batch_size: 1000 # repeats in one job; it changes no value

experiments:
  # Fedele & Vernia: one group
  unique:
    J: 1.5
    h: 0.22
    N: [200, 500, 1000, 2000, 4000, 6000, 8000]
    methods: [standard]
    assumed: [grid]
  unique_sweep:
    J: [0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3, 1.4, 1.5]
    h: 0.22
    N: [1000]
    methods: [standard]
    assumed: [J, h, N]
  symmetric:
    J: 1.5
    h: 0
    N: [100, 200, 500, 1000, 2000, 4000, 6000, 8000, 10000]
    methods: [sign-flip, clustering]
    flip: positive
    assumed: [N, flip]
  remedy_cost:
    J: 1.5
    h: 0
    N: [200, 1000, 8000]
    methods: [sign-flip, clustering]
    timed: true
    assumed: [N]
  disjoint:
    J: 1.5
    h: 0.001
    N: [200, 1000, 2000]
    methods: [sign-flip, clustering]
    flip: positive
    assumed: [J, h, N, flip]
  overlap: # chosen because it gives the error that the paper describes
    J: 1.05
    h: 0.0001
    N: [1000, 2000, 3000, 4000, 6000, 8000]
    methods: [sign-flip, clustering]
    flip: positive
    assumed: [J, h, N, flip]
  metastable_sweep:
    J: [0.6, 0.7, 0.8, 0.9, 1.0, 1.1, 1.2, 1.3, 1.4, 1.5]
    h: 0.001
    N: [2000]
    methods: [standard]
    assumed: [J, h, N]
  critical:
    J: 1
    h: 0
    N: [100, 200, 500, 1000, 2000, 4000, 6000, 8000, 10000]
    methods: [standard, critical]
    assumed: [grid]
  near_critical:
    J: 0.999
    h: 0.0001
    N: [100, 200, 500, 1000, 2000, 4000, 6000, 8000, 10000]
    methods: [standard, critical]
    assumed: [grid]

  # Fedele & Vernia: two equal groups
  two_species: # Eq. 26
    J: [[1.4, 0.98], [0.98, 1.4]]
    h: [0.001, 0.002]
    N: [200, 400, 600, 800, 1000, 1500, 2000]
    methods: [sign-flip, clustering]
    flip: positive
    assumed: [grid, flip]
  three_states: # Eq. 27
    J: [[2.8, 0.7], [0.7, 2.8]]
    h: [0.32, -0.32]
    N: [200, 400, 600, 800, 1000, 1500, 2000]
    methods: [sign-flip, clustering]
    flip: positive
    assumed: [grid, flip]

  # Campajola et al.
  kim_time:
    model: kinetic
    couplings: uniform
    N: [10, 30, 100, 300, 1000, 3000, 10000]
    steps_per_spin: 10
    repeats: 1
    methods: [mean-field, yule-walker]
    clip: true
    timed: true
    assumed: [grid, clip]
  kim_accuracy:
    model: kinetic
    couplings: uniform
    N: [100]
    steps_per_spin: 10
    repeats: 500
    methods: [mean-field, yule-walker]
    clip: true
    assumed: [N, clip]
  equivalence:
    model: map
    N: [1, 2, 3, 5, 10, 16, 100]
    nu: [0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9]
    chi: [0.5, 0.2]
    T: 1000000

  # Beyond the papers
  plane:
    J: [0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0]
    h: [0, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3]
    N: [1000]
    methods: [standard, sign-flip, clustering, critical, pseudo-likelihood, likelihood]
  coverage: # at J = 1.5, h = 0.003, N = 1000 the minor peak holds about six samples
    J: [0.5, 1.0, 1.5]
    h: [0, 0.003, 0.22]
    N: [5, 1000]
    repeats: 1000
    methods: [pseudo-likelihood]
  coverage_three_states:
    J: [[2.8, 0.7], [0.7, 2.8]]
    h: [0.32, -0.32]
    N: [200, 1000]
    repeats: 1000
    methods: [pseudo-likelihood]
  learning:
    model: kinetic
    couplings: [uniform, gaussian, sparse]
    N: [40]
    T: [400, 1200, 4000, 12000]
    repeats: 4
    methods:
      [likelihood, mean-field, yule-walker, naive, tap, debiased, shrinkage, lasso, decimation]
  confounded:
    model: scenarios
    scenario: [links, bursts, slow-drive, fast-drive, signed-drive, two-drives, links-and-drive]
    N: [20]
    T: [20000]
    repeats: 4
    methods: [likelihood, adjusted]
  sparse_pairs:
    model: pairwise
    couplings: sparse
    N: [50]
    samples: [100, 300, 1000, 3000, 10000]
    repeats: 4
    methods: [pseudo-likelihood, lasso, decimation]
  hidden_groups:
    model: groups
    J: [[1.8, 0.3, 0], [0.3, 1.8, 0.3], [0, 0.3, 1.8]]
    h: 0
    N: [60]
    samples: [100, 200, 300, 500, 1000]
    repeats: 5

figures:
  fig01:
    kind: distribution
    experiment: unique
    N: [200, 1000, 8000]
    caption: With one state, the magnetization has a single peak, at the solution of Eq. 4.
  fig02:
    kind: recovery
    experiment: unique
    caption: >-
      The standard inversion (Eqs. 11-12) against system size, with one state. The exact curve is
      what infinitely many samples would give. Its bias is far smaller than the error bars, which do
      not shrink with N.
  fig03:
    kind: recovery
    experiment: unique_sweep
    caption: >-
      The standard inversion against the true coupling, in a fixed field. The estimates follow the
      truth, with error bars that grow with J.
  fig04:
    kind: distribution
    experiment: symmetric
    N: [200, 1000, 8000]
    assumed: [J, N]
    caption: Without a field and below the critical temperature, two peaks mirror each other.
  fig05:
    kind: recovery
    experiment: symmetric
    caption: >-
      The two remedies for symmetric states, sign flip and clustering. Both overestimate J in small
      systems. Sign flip also finds a field that is not there, while in clustering the two peaks'
      errors in h cancel.
  fig06:
    kind: distribution
    experiment: disjoint
    caption: A small field leaves a metastable peak, well apart from the stable one.
  fig07:
    kind: distribution
    experiment: overlap
    N: [1000, 2000, 8000]
    caption: Near the critical point, the metastable peak overlaps the stable one.
  fig08:
    kind: recovery
    experiment: metastable_sweep
    caption: >-
      The standard inversion against the true coupling. Past J = 1 a metastable peak appears, and
      both estimates leave the truth.
  fig09:
    kind: recovery
    experiment: overlap
    caption: >-
      The two remedies on overlapping peaks. We chose J, h and the range of N because they give the
      error that the paper describes, so agreement here is no independent check.
  fig10:
    kind: recovery
    experiment: critical
    caption: >-
      At the critical point, the standard formulas beside the critical ones (Eqs. 17-19). The
      standard J approaches 1 slowly from below.
  fig11:
    kind: recovery
    experiment: near_critical
    caption: >-
      The standard and the critical formulas, just off the critical point. The first approach the
      truth as N grows, and the second drift away from it.
  fig12:
    kind: distribution
    experiment: two_species
    N: [1000]
    assumed: [N]
    caption: The joint distribution of two groups' magnetizations, for the parameters of Eq. 26.
  fig13:
    kind: recovery
    experiment: two_species
    show: J
    caption: >-
      The couplings of Eq. 26, by sign flip and by clustering. Both come out too high in the
      smallest systems.
  fig14:
    kind: recovery
    experiment: two_species
    show: h
    caption: >-
      The fields of Eq. 26, by sign flip and by clustering. They are far smaller than the error
      bars, and the exact curves have the wrong sign.
  fig15:
    kind: distribution
    experiment: three_states
    N: [1000]
    assumed: [N]
    caption: The joint distribution of two groups' magnetizations, for the parameters of Eq. 27.
  fig16:
    kind: recovery
    experiment: three_states
    methods: [clustering]
    show: J
    caption: >-
      The couplings of Eq. 27, by clustering. Inverting the noisy covariance of a finite sample
      lowers J₁₁ and J₂₂, so the points tend to lie below the exact curve.
  fig17:
    kind: recovery
    experiment: three_states
    methods: [clustering]
    show: h
    caption: The fields of Eq. 27, by clustering.
  mf_vs_yw:
    kind: benchmark
    experiment: kim_accuracy
    timing: kim_time
    caption: >-
      Mean field against Yule-Walker on the kinetic Ising model: the time of one fit, and the
      bias and RMSE of J relative to the mean coupling. Noise pushes some of Yule-Walker's
      probabilities outside (0, 1), so it is drawn twice: clipped, and without those spins.
  map_gap:
    kind: gap
    experiment: equivalence
    caption: >-
      The gap in transition probability between a VDAR and its image under Eq. 9, which Theorem 1
      puts at zero, and the gap to the nearest KIM of all. Each spin copies every spin equally, with
      total probability ν. Below, the counter-example, with both models simulated.
  yw_readings:
    kind: readings
    experiment: kim_accuracy
    caption: >-
      Yule-Walker's estimates become couplings through Eq. 9. Probabilities outside (0, 1) are
      clipped, or their spins left out. The last row skips Eq. 9.
  mf_vs_yw_scaling:
    kind: scaling
    experiment: kim_accuracy
    caption: >-
      CLMT's text does not give the N of its histograms, so here is the benchmark at several sizes,
      with its own T = 10N and with histories ten times as long.
  error_plane:
    kind: plane
    experiment: plane
    caption: >-
      The error of every equilibrium method over the plane of couplings and fields. The last row
      sets pseudo-likelihood against the best of FV's first three methods at each point. At h = 0
      the standard inversion finds the field by symmetry alone.
  coverage:
    kind: coverage
    experiment: [coverage, coverage_three_states]
    caption: >-
      How often the 95% intervals of pseudo-likelihood hold the truth. The band is where an exact
      interval would fall 95 times in 100, with this many repeats.
  learning_curves:
    kind: learning
    experiment: learning
    caption: >-
      The error of the kinetic methods against the length of the history, for three kinds of network.
  links_by_scenario:
    kind: links
    experiment: confounded
    caption: >-
      Links reported by the plain likelihood and by the adjusted fit. Only the first and last
      scenarios have any; in the others, units burst by themselves or follow hidden fields. The
      dotted line is the 5% that an honest test would give.
  links_and_groups:
    kind: structure
    experiment: sparse_pairs
    groups: hidden_groups
    caption: >-
      Above, the true and the false links reported for a sparse pairwise model. Below, how well
      hidden groups are found.

plots:
  formats: [png, pdf]

datasets: {}
