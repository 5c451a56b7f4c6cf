"""Find the synapses among spike trains."""

import pandas as pd

from spinfer import spikes
from spinfer.app.analysis import Analysis
from spinfer.app.options import Options
from spinfer.data.spikes.trains import Trains

_DRAWN = 120  # links, the surest first
_SCALE = (
    "After the delay, a spike of the source multiplies the target's rate by up to exp(4 J). The"
    " gain is the number of spikes that this adds."
)


def analyse(data: Trains, options: Options) -> Analysis:
    fit = spikes.fit(data.by_unit(), observed=data.observed)
    found = fit.found()

    def tables() -> dict[str, pd.DataFrame]:
        curves = {
            (target, source): fit.correlogram(source, target)
            for target, source in found[["target", "source"]].head(_DRAWN).to_numpy()
        }
        if not curves:
            return {}
        stacked = pd.concat(curves, names=["target", "source", None]).reset_index([0, 1])
        return {"correlograms": stacked}

    return Analysis(fit, [*fit.lines(), _SCALE] if len(found) else fit.lines(), [], tables)
