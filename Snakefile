"""Regenerate the experiments of the UM2L paper. docs/workflow.md is the guide."""

from pathlib import Path

from snakemake.utils import min_version

min_version("9.10")

# Neither the working directory nor, as a module, the caller's folder.
SOURCE = Path(str(workflow.current_basedir))
if not SOURCE.is_dir():  # a module from an address takes its code and data from the installed um2l
    from um2l.cli.packaged import workflow_root

    SOURCE = workflow_root()


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/presentation.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/experiment.smk"
include: "workflow/rules/ablation.smk"
include: "workflow/rules/patterns.smk"
include: "workflow/rules/views.smk"
include: "workflow/rules/convergence.smk"
include: "workflow/rules/classification.smk"
include: "workflow/rules/applications.smk"
include: "workflow/rules/links.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/speed.smk"
include: "workflow/rules/summaries.smk"


rule all:
    default_target: True
    input:
        rules.index.output,


onstart:
    start_warm_process()
    drop_idle_rate_limit()


onsuccess:
    announce_results()
