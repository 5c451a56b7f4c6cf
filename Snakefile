# Replicate two papers on learning couplings from binary data. See README.md.

from snakemake.utils import min_version

min_version("9.27")


include: "workflow/rules/common.smk"
include: "workflow/rules/experiments.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"


report: "workflow/report/workflow.rst"


rule all:
    """Every figure and data set, the verdicts and the report."""
    default_target: True
    input:
        lambda wildcards: plan.deliverables(),


onstart:
    hold_folder()


onsuccess:
    print(closing_words(plan), end="")
