"""From parameters to estimates. All but the timings use one thread, so that no value
depends on the number of cores."""


rule sample:
    """Draw one batch of an experiment's repeats."""
    input:
        unpack(planned("sample").inputs),
    output:
        "results/samples/{name}/{batch}.parquet",
    log:
        "results/logs/sample/{name}/{batch}.log",
    group:
        "batch"
    cache: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=planned("sample").mem_mb,
        runtime=planned("sample").runtime,
    params:
        stage=planned("sample").stage,
        spec=planned("sample").spec,
    shell:
        STAGE


rule estimate:
    """Fit every repeat of a batch by one method."""
    input:
        unpack(planned("estimate").inputs),
    output:
        "results/estimates/{name}/{method}/{batch}.parquet",
    log:
        "results/logs/estimate/{name}/{method}/{batch}.log",
    group:
        "batch"
    cache: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=planned("estimate").mem_mb,
        runtime=planned("estimate").runtime,
    params:
        stage=planned("estimate").stage,
        spec=planned("estimate").spec,
    shell:
        STAGE


rule time_methods:
    """Time an experiment's methods, with the machine to itself."""
    input:
        unpack(planned("time_methods").inputs),
    output:
        "results/timings/{name}.parquet",
    log:
        "results/logs/time_methods/{name}.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    resources:
        mem_mb=planned("time_methods").mem_mb,
        runtime=planned("time_methods").runtime,
    params:
        stage=planned("time_methods").stage,
        spec=planned("time_methods").spec,
    shell:
        STAGE


rule study_map:
    """Measure how far the map between the KIM and VDAR is from exact."""
    input:
        unpack(planned("study_map").inputs),
    output:
        "results/map/{name}.parquet",
    log:
        "results/logs/study_map/{name}.log",
    cache: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=planned("study_map").mem_mb,
        runtime=planned("study_map").runtime,
    params:
        stage=planned("study_map").stage,
        spec=planned("study_map").spec,
    shell:
        STAGE


rule fit_dataset:
    """Fit a user's file, as `spinfer fit` does."""
    input:
        unpack(planned("fit_dataset").inputs),
    output:
        "results/datasets/{name}.parquet",
        directory("results/datasets/{name}"),
    log:
        "results/logs/fit_dataset/{name}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=planned("fit_dataset").mem_mb,
        runtime=planned("fit_dataset").runtime,
    params:
        stage=planned("fit_dataset").stage,
        spec=planned("fit_dataset").spec,
    shell:
        STAGE
