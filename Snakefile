# Replicate two papers on learning couplings from binary data. See README.md.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/settings.smk"
include: "workflow/rules/evidence.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


report: "workflow/report/workflow.rst"


rule all:
    """The report, all that it shows, and the summaries of the papers' experiments and a user's."""
    default_target: True
    input:
        rules.write_report.output,
        rules.write_report.input,
        [result_of(name) for name in UNDRAWN + SUMMARIZED],


include: "workflow/rules/targets.smk"


# Snakemake cannot see that a result is damaged, or stale if it has no record of it.
results = freshness.Results(
    rules.sample,
    rules.estimate,
    rules.time_methods,
    rules.study_map,
    rules.fit_dataset,
    rules.summarize,
    rules.aggregate,
    rules.plot,
    rules.estimate_exactly,
    rules.find_peaks,
    rules.study_equilibrium,
    rules.study_scaling,
    rules.check_claims,
    rules.write_report,
)
results.check()


onstart:
    environment.hold_folder()
    orphans.cancel()


onsuccess:
    if results.is_current(rules.write_report.output.page):
        print(closing_words(rules.check_claims.output.claims, rules.write_report.output.page))
