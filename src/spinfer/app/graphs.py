"""The network for other programs: GraphML, and a labelled matrix of weights."""

from pathlib import Path

import networkx as nx
import pandas as pd

from spinfer.app.analysis import Findings


def write(findings: Findings, folder: Path) -> dict[str, pd.DataFrame]:
    """Write each part's graph, and return its matrix, with a row for each source as in qgraph."""
    matrices = {}
    for name, part in findings.parts.items():
        if part.network is None:
            continue
        graph, suffix = part.network.to_networkx(), findings.suffix(name)
        for unit, (x, y) in findings.places.items():
            graph.nodes[unit].update(x=float(x), y=float(y))
        for unit, group in zip(graph, findings.groups or (), strict=False):
            graph.nodes[unit]["group"] = group
        nx.write_graphml_xml(graph, folder / f"network{suffix}.graphml")
        matrices[f"weights{suffix}"] = nx.to_pandas_adjacency(graph).reset_index(
            names="", allow_duplicates=True
        )
    return matrices
