"""Regenerate the experiments of the UM2L paper. docs/workflow.md is the guide."""

from pathlib import Path

# Not the working directory: an installed workflow runs in any folder.
SOURCE = Path(workflow.basedir)


configfile: SOURCE / "config/datasets.yaml"
configfile: SOURCE / "config/config.yaml"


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


onsuccess:
    announce_results()
