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
    input:
        rules.write_report.output,
        rules.write_report.input,
        [result_of(name) for name in UNDRAWN + SUMMARIZED],


include: "workflow/rules/targets.smk"


provenance.track(workflow)


onstart:
    environment.hold_folder()
    environment.link_package()
    orphans.cancel(will_submit=not workflow.local_exec)


onsuccess:
    if any(job.rule.name == "write_report" for job in workflow.dag.jobs):
        print(closing_words(rules.check_claims.output.claims, rules.write_report.output.page))
