# The report's fixed text, shared by the page and by docs/replication.md. LaTeX is between dollars.

verdicts:
  reproduced: It holds, at the parameters that the paper states.
  consistent: It holds, with parameters that we had to assume.
  differs: Some part fails the rule. The evidence says which, and by how much.
  not checked: The configuration changed or shrank its experiment.

equations:
  - name: The distribution of the magnetization (FV, Eq. 13, corrected)
    formula: $P(m) \propto \binom{N}{N(1+m)/2} \, e^{N (J m^2 / 2 + h m)}$
  - name: The standard inversion (FV, Eqs. 11-12)
    formula: $\hat{J} = \dfrac{1}{1 - m^2} - \dfrac{1}{\chi}, \quad \hat{h} = \tanh^{-1} m - \hat{J} m$
  - name: The critical inversion (FV, Eq. 17)
    formula: $\hat{J}^2 = \dfrac{\sqrt{6} \, \Gamma(3/4)^2}{\pi \hat{\chi} \sqrt{(1 - m^2)(1 - 3 m^2)}}$
  - name: The kinetic Ising model, KIM (CLMT, Eq. 1), is logistic in the past
    formula: $P(s_i = 1) = \dfrac{1 + \tanh(h_i + \sum_j J_{ij} s_j)}{2}$
  - name: VDAR(1) (CLMT, Eq. 6) is linear in it
    formula: $P(X_i = 1) = \nu_i \sum_j \lambda_{ij} X_j + (1 - \nu_i) \chi_i$

misprints:
  - FV's Eq. 13 lacks a factor $N$ in its exponent, which must be $N (J m^2 / 2 + h m)$.
  - FV's Eqs. 30 and 37 print $\langle m^2 \rangle$ where $\langle m \rangle^2$ is meant.
  - >-
    CLMT's $\Lambda^{-1}$, after Eq. 10, has the wrong sign. The matrix of Eq. 9 makes up for it,
    so the map itself is unaffected.

departures:
  - >-
    We worked from the papers' text, without their images. So we check what the text says of a
    figure, and never claim that ours looks like the original.
  - >-
    FV flip every magnetization to one sign. We flip the minority side of the leading axis, since
    always flipping to positive would turn $h = -0.22$ into a positive field.
  - >-
    FV leave the threshold of clustering open. We use a Gaussian density of width $0.3 \sigma$,
    where $\sigma^2$ is the total variance, and find the number of states from the data.
  - >-
    CLMT do not say what they did when Yule-Walker gives a probability outside $(0, 1)$. We clip it
    to $[1/2T, 1 - 1/2T]$, which sets much of the error, and so also show the unclipped spins alone.
  - >-
    CLMT only cite their mean-field method. We use the whole solution of Mézard and Sakellariou.
  - >-
    CLMT's Eq. 9 equates the two models on $N + 1$ of the $2^N$ pasts, and depends on the order of
    the spins. We keep the map as printed, and measure the gap on the other pasts.
