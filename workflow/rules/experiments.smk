# From parameters to estimates. All but the timings use one thread, so that no value
# depends on the number of cores.


rule sample:
    """Draw one batch of an experiment's repeats."""
    input:
        couplings=matrix_files,  # a user's own, if any
    output:
        samples="results/samples/{name}/{batch}.parquet",
    log:
        "results/logs/sample/{name}/{batch}.log",
    cache: HAS_SHARED_CACHE
    group:
        "batch"
    conda:
        ENVIRONMENT
    resources:
        **needs(lambda wildcards: costs.of_sampling(*size_of(wildcards))),
    params:
        stage=for_model("sample"),
        settings=sample_settings,
        code=code_of(for_model("sample")),
    shell:
        stage("{params.stage}", inputs="")  # its settings name the files


rule estimate:
    """Fit every repeat of a batch by one method."""
    input:
        samples=rules.sample.output.samples,
    output:
        estimates="results/estimates/{name}/{method}/{batch}.parquet",
    log:
        "results/logs/estimate/{name}/{method}/{batch}.log",
    cache: HAS_SHARED_CACHE
    group:
        "batch"
    conda:
        ENVIRONMENT
    resources:
        **needs(lambda wildcards: costs.of_estimating(*size_of(wildcards), wildcards.method)),
    params:
        stage=estimate_stage,
        settings=estimate_settings,
        code=code_of(estimate_stage, method_modules),
    shell:
        stage("{params.stage}")


rule summarize:
    """Aggregate all of an experiment's estimates."""
    input:
        estimates=lambda wildcards: estimates_of(wildcards.name),  # of rule estimate
    output:
        summary="results/summaries/{name}.parquet",
    log:
        "results/logs/summarize/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    resources:
        **needs(lambda wildcards: costs.of_tables([EXPERIMENTS[wildcards.name]])),
    params:
        stage=lambda wildcards: summary_stage(wildcards.name),
        settings={},
        code=code_of(lambda wildcards: summary_stage(wildcards.name)),
    shell:
        stage("{params.stage}")


rule time_methods:
    """Time an experiment's methods, with the machine to itself."""
    input:
        samples=expand(rules.sample.output.samples, batch=0, allow_missing=True),
    output:
        timings="results/timings/{name}.parquet",
    log:
        "results/logs/time_methods/{name}.log",
    conda:
        ENVIRONMENT
    threads: all_cores
    resources:
        **needs(lambda wildcards: costs.of_timing(*size_of(wildcards))),
    params:
        stage=for_model("time"),
        settings=timing_settings,
        code=code_of(for_model("time"), method_modules),
    shell:
        stage("{params.stage}")


rule study_map:
    """Measure how far the map between the KIM and VDAR is from exact."""
    output:
        gaps="results/map/{name}.parquet",
    log:
        "results/logs/study_map/{name}.log",
    cache: HAS_SHARED_CACHE
    conda:
        ENVIRONMENT
    resources:
        **needs(lambda wildcards: costs.of_map(EXPERIMENTS[wildcards.name])),
    params:
        settings=map_settings,
        code=code_of("study_map"),
    shell:
        stage("study_map")


rule fit_dataset:
    """Fit a user's file, as `spinfer fit` does."""
    input:
        files=dataset_files,
    output:
        parameters="results/datasets/{name}.parquet",
        folder=directory("results/datasets/{name}"),
    log:
        "results/logs/fit_dataset/{name}.log",
    conda:
        ENVIRONMENT
    resources:
        **needs(lambda wildcards: costs.of_file(dataset_options(wildcards.name).file)),
    params:
        settings=dataset_settings,
        code=code_of("fit_dataset", dataset_modules),
    shell:
        stage("fit_dataset", inputs="")  # its settings name the files
