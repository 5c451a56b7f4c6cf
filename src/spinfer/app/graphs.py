"""The network for other programs: GraphML, and a labelled matrix of weights."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd

from spinfer.app.analysis import Findings
from spinfer.core.network import Network

_MOST_EDGES = 100_000  # a dense fit without tests has one for every pair


def write(findings: Findings, folder: Path) -> dict[str, pd.DataFrame]:
    """Write each part's graph, and return its matrix, with a row for each source as in qgraph."""
    matrices = {}
    for name, part in findings.parts.items():
        if part.network is None:
            continue
        graph, suffix = part.network.to_networkx(most=_MOST_EDGES), findings.suffix(name)
        for unit, (x, y) in findings.places.items():
            graph.nodes[unit].update(x=float(x), y=float(y))
        for unit, group in zip(graph, findings.groups or (), strict=False):
            graph.nodes[unit]["group"] = group
        nx.write_graphml_xml(graph, folder / f"network{suffix}.graphml")
        matrices[f"weights{suffix}"] = _weights(part.network)
    return matrices


def _weights(fit: Network) -> pd.DataFrame:
    pairs, links = fit.pairs(), fit.found()
    weights = np.zeros(fit.J.shape)
    weights[pairs.source[links.index], pairs.target[links.index]] = links["weight"]
    table = pd.DataFrame(weights if fit.directed else weights + weights.T, columns=fit.names)
    table.insert(0, "", fit.names, allow_duplicates=True)
    return table
