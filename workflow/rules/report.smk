"""From the experiments to a verdict on every claim, and the report."""


rule summarize:
    """Aggregate all of an experiment's estimates."""
    input:
        unpack(planned("summarize").inputs),
    output:
        "results/summaries/{name}.parquet",
    log:
        "results/logs/summarize/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=planned("summarize").mem_mb,
        runtime=planned("summarize").runtime,
    params:
        stage=planned("summarize").stage,
        spec=planned("summarize").spec,
    shell:
        STAGE


rule find_peaks:
    """Locate and weigh the peaks of an experiment's exact distributions."""
    input:
        unpack(planned("find_peaks").inputs),
    output:
        "results/peaks/{name}.parquet",
    log:
        "results/logs/find_peaks/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=planned("find_peaks").mem_mb,
        runtime=planned("find_peaks").runtime,
    params:
        stage=planned("find_peaks").stage,
        spec=planned("find_peaks").spec,
    shell:
        STAGE


rule check_claims:
    """Judge every claim of the two papers."""
    input:
        unpack(planned("check_claims").inputs),
    output:
        "results/report/claims.parquet",
    log:
        "results/logs/check_claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=planned("check_claims").mem_mb,
        runtime=planned("check_claims").runtime,
    params:
        stage=planned("check_claims").stage,
        spec=planned("check_claims").spec,
    shell:
        STAGE


rule write_report:
    """Write the verdicts, the figures and the users' fits into one page."""
    input:
        unpack(planned("write_report").inputs),
    output:
        report(
            "results/report/index.html",
            caption="../report/page.rst",
            category="Verdicts",
        ),
    log:
        "results/logs/write_report.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=planned("write_report").mem_mb,
        runtime=planned("write_report").runtime,
    params:
        stage=planned("write_report").stage,
        spec=planned("write_report").spec,
    shell:
        STAGE


rule docs:
    """Rewrite docs/replication.md and its pictures from a full run."""
    input:
        rules.write_report.output,
    log:
        "results/logs/docs.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=planned("write_report").mem_mb,
        runtime=planned("write_report").runtime,
    params:
        spec=planned("write_report").spec,
    shell:
        "python -P -m spinfer.stages.write_docs --spec {params.spec:q}"
        " --input {input:q} --output docs/replication.md --log {log:q}"
