# From estimates to the numbers drawn, and from those to pictures.

TABLE = "results/tables/{name}.parquet"


rule tabulate_estimates:
    """Aggregate the estimates that a figure draws."""
    input:
        estimates=table_estimates,  # of rule estimate
        exact=exact_curves,  # of rule estimate_exactly
    output:
        table=TABLE,
    log:
        "results/logs/tabulate_estimates/{name}.log",
    wildcard_constraints:
        name=tables_from("estimates"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda wildcards: chosen(TABLES[wildcards.name][0], "methods", "show"),
        code=code_of("summarize"),
    shell:
        stage("summarize")


rule tabulate_distribution:
    """Work out the exact distribution that a figure draws."""
    output:
        table=TABLE,
    log:
        "results/logs/tabulate_distribution/{name}.log",
    wildcard_constraints:
        name=tables_from("model"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=distribution_settings,
        code=code_of("tabulate_distribution"),
    shell:
        stage("tabulate_distribution")


rule copy_table:
    """Publish, as a figure's table, a result that needs no aggregating."""
    input:
        table_measurements,  # of rule time_methods, study_map or study_scaling
    output:
        table=TABLE,
    log:
        "results/logs/copy_table/{name}.log",
    wildcard_constraints:
        name=tables_from("measurements"),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings={},
        code=code_of("copy_table"),
    shell:
        stage("copy_table")


rule plot:
    """Draw a figure."""
    input:
        tables=lambda wildcards: expand(
            TABLE, name=tables_of(wildcards.name, FIGURES[wildcards.name])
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
    params:
        settings=figure_settings,
        caption=lambda wildcards: FIGURES[wildcards.name].get("caption", ""),  # for --report
        code=code_of("plot", figure_module, libraries=["matplotlib"]),
    shell:
        stage("plot", inputs="{input.tables:q}")
