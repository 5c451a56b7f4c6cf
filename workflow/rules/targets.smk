# Each figure is a target by its name, as in `snakemake fig05`.

for figure in FIGURES:
    if any(each.name == figure for each in workflow.modifier.rules):
        sys.exit(f"Invalid configuration: figures.{figure}: a rule has this name; choose another")

    rule:
        name:
            figure
        input:
            expand(rules.plot.output, name=figure),
