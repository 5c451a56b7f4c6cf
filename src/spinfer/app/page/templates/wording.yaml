titles:
  equilibrium: Couplings between the groups in
  pairwise: The links in
  kinetic: The links over time in
  spikes: The synapses in

pictures:
  network: Every unit, and the links between them. Blue is positive and red negative, and width shows the size of J.
  couplings: The coupling of every pair.
  centrality: >-
    Strength is the sum of a unit's |J|, and expected influence that of its J. Predictability is what the
    other units tell about it.
  delays: Each link's coupling at each delay.
  correlograms: Each link's correlogram. Look at it before you believe the link.
  contrast: The couplings in each part, and their difference.
  groups: A coupling for each pair of units, beside the model of groups.
  held_out: How a fit to the first 80% of the steps predicts the rest.
  checks: The data beside simulations of the fit.
  distribution: Each group's magnetization, in the data and in the model.
  joint: The magnetizations of the two largest groups, in the data and in the model.

tables:
  links: every pair, with its interval, p and q
  contrast: how each coupling differs between the parts
  centrality: each unit's strength, expected influence and predictability
  groups: each unit's group, and how sure it is
  parameters: every coupling, field and weight, with its error
  network: the links, for Gephi, Cytoscape, igraph or NetworkX
  weights: the links as a matrix, for qgraph
  unit_couplings: each pair's own coupling, beside that of its groups
  correlograms: the counts and fits that are drawn
  scores: held-out scores of the groups, of pairs and of independent units
  held_out: each unit's held-out scores
  calibration: predicted probabilities, and how often they came true
  units_up: how many units are up together, in the data and in the model
  rates: each unit's rate, likewise
  lagged: lagged correlations, likewise
  correlations: correlations within a step, likewise
  triplets: correlations of three units, likewise
  distribution: each group's magnetization, in the data and in the model
  joint: that of the two largest groups, likewise

sentences:
  data: The data were read from {file} ({read}).
  coded: "They were coded as follows: {coded}."
  left out: We left out {left_out}.
  unknown: Missing values were taken as unknown, and their rows were kept.
  absent: A unit with a missing value was taken as absent from that row.
  found groups: >-
    The groups were learned from the data, by a spectral start and moves that raise the pseudo-likelihood, and their
    stability was judged on random halves of the rows [hennig]. The intervals take the groups as given.
  equilibrium: We fitted the multi-species mean-field model [fedele], for spins of ±1, with spinfer {version}.
  pairwise: >-
    We fitted a pairwise Ising model with spinfer {version}. Its couplings J are for spins of ±1, so 4J is a
    log odds ratio, given all the other units.
  kinetic: >-
    We fitted a kinetic Ising model [campajola] with spinfer {version}. Its couplings J are for spins of ±1, so 4J
    is a log odds ratio, given the past of all the other units.
  spikes: We looked for synapses in each pair's cross-correlogram with spinfer {version}.
  parts: The data for each value of {by} ({parts}) were fitted apart.
  equilibrium pseudo-likelihood: The estimates maximize the pseudo-likelihood [aurell], and their errors are the jackknife's.
  equilibrium likelihood: The estimates maximize the exact likelihood, and their errors come from the scatter of the scores.
  equilibrium standard: The estimates invert the magnetizations' means and covariances.
  equilibrium sign-flip: The estimates invert the magnetizations' means and covariances, after the samples of one state were turned over.
  equilibrium clustering: The estimates invert the magnetizations' means and covariances within each density peak [rodriguez].
  equilibrium critical: The estimates are those of the formulas for the critical point.
  pairwise pseudo-likelihood: >-
    Each unit was regressed on the others [besag], under a prior on the couplings that was learned from the data
    [stephens]. Each link was then estimated and tested with its own prior taken off.
  pairwise lasso: >-
    Each unit's links were chosen along a path of L1 penalties [ravikumar] by the extended BIC [chen], and refitted
    without the penalty.
  pairwise decimation: Each unit's weakest links were removed in turn [decelle], as far as the extended BIC [chen] improved.
  pairwise likelihood: The estimates maximize the exact likelihood.
  pairwise mean-field: The couplings are minus the inverse of the covariance matrix, as in naive mean-field theory.
  penalized: Each unit was fitted by logistic regression under a fixed L1 penalty [ravikumar].
  kinetic adjusted: Each unit was regressed on the past of all, with Firth's bias reduction [firth].
  stand-ins: >-
    The bias from shared, unrecorded input was measured with a negative control for each source [lipsitch], and
    subtracted as far as the data showed such input.
  kinetic likelihood: >-
    The estimates maximize the likelihood. Their errors hold only if the model is exact, and make no allowance for
    bursts or shared input.
  kinetic lasso: >-
    Each unit's sources were chosen along a path of L1 penalties by the extended BIC [chen], and refitted without
    the penalty.
  kinetic decimation: Each unit's weakest links were removed in turn [decelle], as far as the extended BIC [chen] improved.
  kinetic mean-field: The estimates invert the lagged covariances by mean-field theory [mezard].
  kinetic debiased: The estimates invert the lagged covariances by mean-field theory [mezard], corrected for their noise.
  kinetic shrinkage: >-
    The estimates invert the lagged covariances by mean-field theory [mezard], corrected for their noise and drawn
    toward their mean.
  kinetic naive: The estimates invert the lagged covariances by naive mean-field theory [roudi].
  kinetic tap: The estimates invert the lagged covariances by the TAP equations [roudi].
  kinetic yule-walker: The estimates are those of a discrete autoregression, by the Yule-Walker equations, mapped to couplings.
  spikes correlogram: >-
    The counts at lags of up to 30 ms, in steps of 0.5 ms, were modelled as Poisson, with a smooth baseline times sharp
    terms for a synapse in each direction, a spike sorter's gap and synchrony. Each direction's p-value is the harmonic
    mean over 48 delays and shapes, and both signs [wilson]. At its peak, a link multiplies the target's rate by exp(4J).
  options: The method had the options {options}.
  facts: "{fit} {facts}."
  tests: We report links at a false-discovery rate of 5% [benjamini].
  blocks: Their errors allow for dependence within blocks of steps [liang].
  no tests: The links have no errors, and were not tested.
  contrast: >-
    The parts were compared by Wald tests of each coupling and of their overall strength, joined by Simes's rule [simes].
  centrality: >-
    Strength [barrat] and expected influence [robinaugh] are sums over the couplings, with 95% intervals from their
    posterior under a learned prior [stephens].
  plain centrality: Strength [barrat] and expected influence [robinaugh] are sums over the couplings.
  pairwise predictability: Predictability is the gain in log-likelihood from the links, in bits an answer, in five-fold cross-validation.
  kinetic predictability: >-
    Predictability is the gain in log-likelihood from the links, in bits a step, on the last fifth of the steps and by a
    fit without them.
  spikes predictability: Predictability is the gain in log-likelihood from a unit's incoming links, in bits a spike.
  forces: The network was laid out by the forces of Fruchterman and Reingold [fruchterman].
  positions: The units are drawn at their given positions.

references:
  aurell: Aurell, E. & Ekeberg, M. (2012). Inverse Ising inference using all the data. Phys. Rev. Lett. 108, 090201.
  barrat: Barrat, A., Barthélemy, M., Pastor-Satorras, R. & Vespignani, A. (2004). The architecture of complex weighted networks. PNAS 101, 3747.
  benjamini: "Benjamini, Y. & Hochberg, Y. (1995). Controlling the false discovery rate: a practical and powerful approach to multiple testing. J. R. Stat. Soc. B 57, 289."
  besag: Besag, J. (1975). Statistical analysis of non-lattice data. The Statistician 24, 179.
  campajola: Campajola, C., Lillo, F., Mazzarisi, P. & Tantari, D. (2020). On the equivalence between the Kinetic Ising Model and discrete autoregressive processes. arXiv:2008.10666.
  chen: Chen, J. & Chen, Z. (2008). Extended Bayesian information criteria for model selection with large model spaces. Biometrika 95, 759.
  decelle: Decelle, A. & Ricci-Tersenghi, F. (2014). Pseudolikelihood decimation algorithm improving the inference of the interaction network in a general class of Ising models. Phys. Rev. Lett. 112, 070603.
  fedele: Fedele, M. & Vernia, C. (2017). Inverse problem for multi-species mean field models in the low temperature phase. arXiv:1701.04040.
  firth: Firth, D. (1993). Bias reduction of maximum likelihood estimates. Biometrika 80, 27.
  fruchterman: Fruchterman, T. M. J. & Reingold, E. M. (1991). Graph drawing by force-directed placement. Softw. Pract. Exp. 21, 1129.
  hennig: Hennig, C. (2007). Cluster-wise assessment of cluster stability. Comput. Stat. Data Anal. 52, 258.
  liang: Liang, K.-Y. & Zeger, S. L. (1986). Longitudinal data analysis using generalized linear models. Biometrika 73, 13.
  lipsitch: "Lipsitch, M., Tchetgen Tchetgen, E. & Cohen, T. (2010). Negative controls: a tool for detecting confounding and bias in observational studies. Epidemiology 21, 383."
  mezard: Mézard, M. & Sakellariou, J. (2011). Exact mean-field inference in asymmetric kinetic Ising systems. J. Stat. Mech., L07001.
  ravikumar: Ravikumar, P., Wainwright, M. J. & Lafferty, J. D. (2010). High-dimensional Ising model selection using ℓ1-regularized logistic regression. Ann. Stat. 38, 1287.
  robinaugh: Robinaugh, D. J., Millner, A. J. & McNally, R. J. (2016). Identifying highly influential nodes in the complicated grief network. J. Abnorm. Psychol. 125, 747.
  rodriguez: Rodriguez, A. & Laio, A. (2014). Clustering by fast search and find of density peaks. Science 344, 1492.
  roudi: Roudi, Y. & Hertz, J. (2011). Mean field theory for nonequilibrium network reconstruction. Phys. Rev. Lett. 106, 048702.
  simes: Simes, R. J. (1986). An improved Bonferroni procedure for multiple tests of significance. Biometrika 73, 751.
  stephens: "Stephens, M. (2017). False discovery rates: a new deal. Biostatistics 18, 275."
  wilson: Wilson, D. J. (2019). The harmonic mean p-value for combining dependent tests. PNAS 116, 1195.
