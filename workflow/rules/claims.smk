# From exact distributions and sweeps to a verdict on every claim.


rule estimate_exactly:
    """Apply an experiment's methods to its exact distributions, which gives their bias."""
    output:
        exact="results/exact/{name}.parquet",
    log:
        "results/logs/estimate_exactly/{name}.log",
    cache: HAS_SHARED_CACHE
    conda:
        ENVIRONMENT
    resources:
        **needs(),
    params:
        settings=exact_settings,
        code=code_of("estimate_exactly", exact_estimators),
    shell:
        stage("estimate_exactly")


rule find_peaks:
    """Locate and weigh the peaks of an experiment's exact distributions."""
    output:
        peaks="results/peaks/{name}.parquet",
    log:
        "results/logs/find_peaks/{name}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda wildcards: {"points": models_of(wildcards.name)},
        code=code_of("find_peaks"),
    shell:
        stage("find_peaks")


rule study_equilibrium:
    """Measure the biases of FV's methods, test their criterion of criticality, or their limits."""
    output:
        study="results/studies/{name}.parquet",
    log:
        "results/logs/study_equilibrium/{name}.log",
    wildcard_constraints:
        name="|".join(SERVED),
    cache: HAS_SHARED_CACHE
    conda:
        ENVIRONMENT
    resources:
        **needs(),
    params:
        settings=lambda wildcards: seeded(wildcards.name),
        code=code_of("study_equilibrium", PAPERS_ESTIMATORS),
    shell:
        stage("study_equilibrium")


rule study_scaling:
    """Repeat CLMT's benchmark at other sizes, and with histories ten times as long."""
    output:
        scores="results/scaling/{name}.parquet",
    log:
        "results/logs/study_scaling/{name}.log",
    cache: HAS_SHARED_CACHE
    conda:
        ENVIRONMENT
    resources:
        **needs(lambda wildcards: Cost(seconds=EXPERIMENTS[wildcards.name]["repeats"] / 100)),
    params:
        settings=lambda wildcards: seeded(wildcards.name, "repeats"),
        code=code_of("study_scaling", BENCHMARK_ESTIMATORS),
    shell:
        stage("study_scaling")


rule study_exactness:
    """Apply CLMT's mean field to exact moments, which gives the error of the method itself."""
    output:
        errors="results/studies/exactness.parquet",
    log:
        "results/logs/study_exactness.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings={},
        code=code_of("study_exactness"),
    shell:
        stage("study_exactness")


rule check_claims:
    """Judge every claim of the two papers whose experiment is unchanged."""
    input:
        peaks=expand(rules.find_peaks.output.peaks, name=unchanged(*JUDGED_BY_PEAKS)),
        studies=expand(rules.study_equilibrium.output.study, name=STUDIES),
        gaps=expand(rules.study_map.output.gaps, name=unchanged("equivalence")),
        scores=expand(rules.summarize.output.summary, name=unchanged("kim_accuracy")),
        scaling=expand(rules.study_scaling.output.scores, name=unchanged("kim_accuracy")),
        exactness=rules.study_exactness.output if unchanged("kim_accuracy") else [],
        times=expand(rules.time_methods.output.timings, name=unchanged("remedy_cost", "kim_time")),
    output:
        claims="results/report/claims.parquet",
    log:
        "results/logs/check_claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings={"changes": CHANGES},
        code=code_of("check_claims"),
    shell:
        stage("check_claims")
