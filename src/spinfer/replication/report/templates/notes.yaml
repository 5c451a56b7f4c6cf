# The report's fixed text, shared by the page and by docs/replication.md. LaTeX is between dollars.

# A paper's summary is shown only while its main findings have the verdicts that it was written for.
papers:
  CLMT:
    authors: Campajola, Lillo, Mazzarisi & Tantari
    title: On the equivalence between the Kinetic Ising Model and discrete autoregressive processes
    arxiv: "2008.10666"
    summary: >-
      Mean field does beat Yule-Walker, but the main theorem fails: the kinetic Ising model (KIM)
      and the autoregressive process VDAR are often close, and in general not equivalent.
    findings: [clmt-theorem, clmt-max-entropy, clmt-yule-walker, clmt-mean-field] # weightiest first
    unillustrated: "CLMT, §1-2: the two models"
    figures: [mf_vs_yw]
  FV:
    authors: Fedele & Vernia
    title: Inverse problem for multi-species mean field models in the low temperature phase
    arxiv: "1701.04040"
    summary: >-
      The ways to find couplings J and fields h when a system has several states work as
      described, except in the smallest systems and for very weak fields.
    findings: [fv-symmetric, fv-two-species, fv-three-states, fv-criticality-test]
    unillustrated: "FV: other claims"
    figures:
      [fig01, fig02, fig03, fig04, fig05, fig06, fig07, fig08, fig09, fig10, fig11, fig12, fig13,
       fig14, fig15, fig16, fig17]

verdicts:
  reproduced: It holds at the parameters that the paper states.
  consistent: It holds with values that we assumed, and over a sweep of them. A miss there limits its range.
  partly: It holds over part of the range, or under some fair readings.
  differs: It fails under every fair reading.
  not judged: We show the numbers, but they cannot test the paper.
  not checked: This run changed or shrank its experiment.

method: >-
  We judge an equilibrium estimator by its exact bias: its error on the exact distribution, as if
  the samples were infinitely many. Beside it we give the bias at the paper's M = 1000 samples,
  since the two can run opposite ways. An estimator “recovers” the parameters if its bias is at most
  5% in each J and 0.05 in each h. This tolerance is ours. An error bar is the standard deviation
  of one sample's estimate. No verdict rests on a timing.

titles:
  fig01: "FV, Fig. 1: one peak"
  fig02: "FV, Fig. 2: one state, against N"
  fig03: "FV, Fig. 3: one state, against J"
  fig04: "FV, Fig. 4: two symmetric peaks"
  fig05: "FV, Fig. 5: the two remedies"
  fig06: "FV, Fig. 6: disjoint peaks"
  fig07: "FV, Fig. 7: overlapping peaks"
  fig08: "FV, Fig. 8: the standard formulas fail"
  fig09: "FV, Fig. 9: remedies on overlapping peaks"
  fig10: "FV, Fig. 10: the critical point"
  fig11: "FV, Fig. 11: near the critical point"
  fig12: "FV, Fig. 12: two groups, two states"
  fig13: "FV, Fig. 13: couplings of Eq. 26"
  fig14: "FV, Fig. 14: fields of Eq. 26"
  fig15: "FV, Fig. 15: two groups, three states"
  fig16: "FV, Fig. 16: couplings of Eq. 27"
  fig17: "FV, Fig. 17: fields of Eq. 27"
  mf_vs_yw: "CLMT, Fig. 1: mean field against Yule-Walker"
  mf_vs_yw_scaling: CLMT's benchmark at other sizes
  yw_readings: Three routes from Yule-Walker to J
  map_gap: The gap between the KIM and VDAR
  error_plane: Errors over the plane of J and h
  coverage: Coverage of the 95% intervals

symbols:
  $N$: The number of spins. Each spin $s_i$ is −1 or +1.
  $J$, $h$: >-
    The couplings and the fields, with the temperature absorbed. A hat, as in $\hat{J}$, marks an
    estimate.
  $m$, $m^*$: The magnetization, or mean spin, of a configuration; a solution of FV's Eq. 4.
  $m_l$, $\alpha_l$: The magnetization of group $l$, and that group's share of the spins.
  $M$: The number of independent configurations in one sample.
  $\chi$, $\hat{\chi}$ in FV: >-
    The susceptibility $N \mathrm{Var}(m)$, and its counterpart at the critical point,
    $\sqrt{N} \mathrm{Var}(m)$.
  Sign flip: FV's remedy for two mirrored states, which negates the configurations of one sign.
  Clustering: FV's remedy for any number of states, which inverts each peak alone and averages.
  KIM: The kinetic Ising model. $J_{ij}$ is the effect of spin $j$ on spin $i$ one step later.
  VDAR: >-
    The vector discrete autoregressive process of order one, VDAR(1), in which a spin either copies
    a past value or is drawn afresh. It writes a spin as $X = (1 + s) / 2$.
  $\nu$, $\lambda$, $\chi$ in CLMT: >-
    The probabilities that spin $i$ copies ($\nu_i$), that it then copies spin $j$
    ($\lambda_{ij}$), and that a fresh draw is up ($\chi_i$).
  Yule-Walker: The method of moments for VDAR, whose result the map carries to the KIM.
  Mean field: Mézard and Sakellariou's approximation to the KIM's maximum likelihood.
  $T$: The number of time steps.
  $\Psi$: Yule-Walker's regression of the spins on their past, which estimates $\nu_i \lambda_{ij}$.
  Bias, RMSE: >-
    The mean error of an estimate, and the root of its mean squared error. CLMT divide both by the
    mean coupling.
  $n$, $M_n$: $n = N + 1$, and $M_n$ is the matrix of CLMT's Eq. 9.
  $U(a, b)$, $\Gamma$: The uniform distribution between $a$ and $b$; the Gamma function.
  $p$, $q$: A test's p-value, and the false discovery rate at which a link would be reported.
  Nat: The unit of entropy with natural logarithms.

equations:
  - name: The states of one group (FV, Eq. 4)
    formula: $m = \tanh(J m + h)$
  - name: The states of several groups (FV, Eq. 22)
    formula: $m_l = \tanh(h_l + \, \sum_r \, \alpha_r J_{lr} m_r)$
  - name: The distribution of the magnetization (FV, Eq. 13, corrected)
    formula: $P(m) \propto \binom{N}{N(1+m)/2} \, e^{N (J m^2 / 2 + h m)}$
  - name: The standard inversion, with the sample's mean for m (FV, Eqs. 11-12)
    formula: $\hat{J} = \dfrac{1}{1 - m^2} - \dfrac{1}{\chi}, \quad \hat{h} = \tanh^{-1} m - \hat{J} m$
  - name: The critical inversion (FV, Eq. 17); Eq. 19 puts it into Eq. 12
    formula: $\hat{J}^2 = \dfrac{\sqrt{6} \, \Gamma(3/4)^2}{\pi \hat{\chi} \sqrt{(1 - m^2)(1 - 3 m^2)}}$
  - name: Two equal groups with two states (FV, Eq. 26)
    formula: $J_{11} = J_{22} = 1.4, \quad J_{12} = 0.98, \quad h = (0.001, \, 0.002)$
  - name: Two equal groups with three states (FV, Eq. 27)
    formula: $J_{11} = J_{22} = 2.8, \quad J_{12} = 0.7, \quad h = (0.32, \, {-0.32})$
  - name: The KIM is logistic in the past spins (CLMT, Eq. 1)
    formula: $P(s_i = 1) = \dfrac{1 + \tanh(h_i + \, \sum_j \, J_{ij} s_j)}{2}$
  - name: VDAR is linear in them (CLMT, Eq. 6)
    formula: $P(X_i = 1) = \nu_i \, \sum_j \, \lambda_{ij} X_j + (1 - \nu_i) \chi_i$
  - name: >-
      The map (CLMT, Eq. 9, a row at a time) equates the two after the pasts whose first k spins
      are down and whose others are up, for k from 0 to N
    formula: >-
      $h_i - \, \sum_{j \leq k} \, J_{ij} + \, \sum_{j > k} \, J_{ij} = \tanh^{-1}(2 p_k - 1), \quad
      p_k = \nu_i \, \sum_{j > k} \, \lambda_{ij} + (1 - \nu_i) \chi_i$

misprints:
  - FV's §2.1.3 recalls Fig. 3 as a case of two stable solutions. §2.1.1 has it as a case of one.
  - FV's Eq. 13 lacks a factor $N$ in its exponent, which must be $N (J m^2 / 2 + h m)$.
  - >-
    FV call the third solution for Eq. 26 a minimum of the pressure. It is a saddle. The two maxima
    that they print are off in their last digits.
  - >-
    FV's Eq. 28 lacks its centring. It is $\sqrt{N} (m - m^*)$ that tends to a Gaussian, with
    mean zero.
  - FV's Eqs. 30 and 37 print $\langle m^2 \rangle$ where $\langle m \rangle^2$ is meant.
  - >-
    CLMT's $\Lambda^{-1}$, after Eq. 10, has the wrong sign. The matrix of Eq. 9 makes up for it,
    so the map itself is unaffected.

departures:
  - >-
    We had the papers' text, but no images, and of FV's 17 captions only the first. So we check what
    the text says of a figure, and never claim that ours looks like the original. A value that we
    mark as assumed is not in the text that we have, though a caption may give it.
  - >-
    FV flip every magnetization to one sign, and leave open which. We assume the positive one; the
    other gives the same $J$ and the opposite $h$. For other data spinfer flips the minority by
    default, since a flip to positive would turn $h = -0.22$ into a positive field.
  - >-
    FV leave the threshold of clustering open. We use a Gaussian density of width $0.3\sigma$,
    where $\sigma$ is the standard deviation of $m$, and find the number of states from the data.
    In the cases of Figs. 5, 9, 13 and 16, widths of $0.1\sigma$ and $0.5\sigma$ give the
    same exact bias.
  - >-
    FV's figures keep their 20 repeats. The verdicts take 200, or 1000 where error bars are compared
    with each other. These are dealt from one pool with the exact proportions, which takes most of
    the noise out of their mean.
  - >-
    CLMT do not say what they did when Yule-Walker gives a probability outside $(0, 1)$. We clip it
    to $[1/2T, 1 - 1/2T]$, which sets much of the error, and so also show the unclipped spins alone.
  - >-
    CLMT only cite their mean-field method. We use the whole solution of Mézard and Sakellariou, as
    does the first author's code for a later paper (estimate_MS in carlocampajola/SDKIM on GitHub,
    commit f979ed0). On three simulations of the benchmark with 100 spins, its steps gave our
    couplings to about 1%, and our bias.
  - >-
    CLMT's Eq. 9 equates the two models on $N + 1$ of the $2^N$ pasts, and depends on the order of
    the spins. We keep the map as printed, and measure the gap on the other pasts.
