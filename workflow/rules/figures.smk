# From estimates to the numbers drawn, and from those to pictures.


rule aggregate:
    """Make the table that a figure draws. That of an exact distribution needs no input."""
    input:
        estimates=table_estimates,  # of rule estimate
        measurements=table_measurements,  # or of time_methods, study_map or study_scaling
        exact=exact_curves,  # of rule estimate_exactly
    output:
        table="results/tables/{name}.parquet",
    log:
        "results/logs/aggregate/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(table_cost),
    params:
        stage=table_stage,
        settings=table_settings,
        code=code_of(table_stage),
    shell:
        stage("{params.stage}")


rule plot:
    """Draw a figure."""
    input:
        tables=lambda wildcards: expand(
            rules.aggregate.output.table, name=tables_of(wildcards.name, FIGURES[wildcards.name])
        ),
        style=STYLE_FILES,
    output:
        png=report(
            "results/figures/{name}.png",
            caption="../report/figure.rst",
            category="Figures",
            labels={"figure": "{name}"},
        ),
        others=expand("results/figures/{{name}}.{format}", format=OTHER_FORMATS),
    log:
        "results/logs/plot/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(Cost(megabytes=200, seconds=3)),
    params:
        settings=figure_settings,
        code=code_of("plot", figure_module, libraries=["matplotlib"]),
    shell:
        stage("plot", inputs="{input.tables:q}")
