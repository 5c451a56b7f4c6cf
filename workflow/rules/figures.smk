# From estimates to the numbers drawn, and from those to pictures.


rule aggregate:
    """Make the table that a figure draws."""
    input:
        unpack(planned("aggregate").inputs),
    output:
        "results/tables/{name}.parquet",
    log:
        "results/logs/aggregate/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **planned("aggregate").resources,
    params:
        **planned("aggregate").params,
    shell:
        STAGE


rule plot:
    """Draw a figure."""
    input:
        unpack(planned("plot").inputs),
    output:
        report(
            "results/figures/{name}.png",
            caption="../report/figure.rst",
            category="Figures",
            labels={"figure": "{name}"},
        ),
        "results/figures/{name}.pdf",
    log:
        "results/logs/plot/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **planned("plot").resources,
    params:
        **planned("plot").params,
    shell:
        STAGE


for figure in plan.figures:

    rule:
        name:
            figure
        input:
            plan.job("plot", name=figure).outputs,
