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
        **needs(batch_cost),
    params:
        settings=sample_settings,
        code=code_of("sample", sampler_module),
    shell:
        stage("sample", inputs="")  # its settings name the files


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
        **needs(batch_cost),
    params:
        settings=fit_settings,
        code=code_of("estimate", method_modules),
    shell:
        stage("estimate")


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
    params:
        settings={},
        code=code_of("summarize"),
    shell:
        stage("summarize")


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
    threads: workflow.resource_settings.cores or 1  # --dag and its like run without --cores
    resources:
        **needs(batch_cost),
    params:
        settings=fit_settings,
        code=code_of("time_methods", method_modules),
    shell:
        stage("time_methods")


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
        **needs(lambda wildcards: Cost(megabytes=EXPERIMENTS[wildcards.name]["T"] * 3e-5)),
    params:
        settings=lambda wildcards: seeded(wildcards.name, "N", "nu", "chi", "T"),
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
        **needs(dataset_cost),
    params:
        settings=lambda wildcards: {"options": dataset_options(wildcards.name).to_mapping()},
        code=code_of("fit_dataset", dataset_modules, libraries=DATASET_LIBRARIES),
    shell:
        stage("fit_dataset", inputs="")  # its settings name the files
