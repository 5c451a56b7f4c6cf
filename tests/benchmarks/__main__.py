"""`make bench`: run every benchmark, or the races whose names hold the given words."""

import sys
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_info

from spinfer.replication.stages.support.timing import hardware
from tests.benchmarks import (
    commands,
    equilibrium,
    growth,
    interfaces,
    kinetic,
    pairwise,
    race,
    reading,
    sparse,
    spikes,
)

OUTPUT = Path("results/benchmarks.md")


def shown(value):
    if not isinstance(value, float):
        return str(value)
    return f"{value:.0f}" if value >= 1000 else f"{value:.3g}"


def announced(rows):
    for row in rows:
        print(*map(shown, row.values()), sep=" | ", flush=True)
        yield row


def main(words):
    def run(*races):
        return (race.run(each) for each in races if all(word in each.job for word in words))

    sections = {
        "Against the peers": run(
            *kinetic.races(), *sparse.races(), *pairwise.races(), *equilibrium.races()
        ),
        "On awkward inputs": run(*kinetic.elsewhere(), *equilibrium.elsewhere()),
    }
    if not words:
        sections["The kinetic figure"] = (measure() for measure in [commands.kinetic_figure])
        sections["At ten times the size"] = growth.measure()
        sections["Reading large files"] = reading.measure()
        sections["Synapses in spike times"] = spikes.speed()
        sections["The same as a command"] = spikes.command_speed()
        sections["Through each interface"] = interfaces.measure()
        sections["What you wait for"] = commands.waits()
    tables = {title: pd.DataFrame(announced(rows)) for title, rows in sections.items()}
    if words:
        return
    blas = next(each for each in threadpool_info() if each["user_api"] == "blas")
    text = f"Hardware: {hardware()}. BLAS: {blas['internal_api']} ({blas.get('architecture')}).\n"
    for title, table in tables.items():
        lines = [list(table), ["---"] * table.shape[1], *table.map(shown).to_numpy()]
        text += f"\n### {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in lines)
    OUTPUT.parent.mkdir(exist_ok=True)
    OUTPUT.write_text(text, encoding="utf-8")
    print(f"Written to {OUTPUT}")
    if not all(table.get("same answer", pd.Series(True)).all() for table in tables.values()):
        sys.exit("Some answers differ from the rivals': see the column `same answer`.")


if __name__ == "__main__":
    main(sys.argv[1:])
