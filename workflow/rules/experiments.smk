# From parameters to estimates. All but the timings use one thread, so that no value
# depends on the number of cores.


rule sample:
    """Draw one batch of an experiment's repeats."""
    input:
        unpack(planned("sample").inputs),
    output:
        "results/samples/{name}/{batch}.parquet",
    log:
        "results/logs/sample/{name}/{batch}.log",
    cache: True
    group:
        "batch"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **planned("sample").resources,
    params:
        **planned("sample").params,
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
    cache: True
    group:
        "batch"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **planned("estimate").resources,
    params:
        **planned("estimate").params,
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
        **planned("time_methods").resources,
    params:
        **planned("time_methods").params,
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
        **planned("study_map").resources,
    params:
        **planned("study_map").params,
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
        **planned("fit_dataset").resources,
    params:
        **planned("fit_dataset").params,
    shell:
        STAGE
