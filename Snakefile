"""Regenerate the experiments of the UM2L paper. docs/workflow.md is the guide."""

from pathlib import Path

# Not the working directory: an installed workflow runs in any folder.
SOURCE = Path(workflow.basedir)


configfile: SOURCE / "config/datasets.yaml"
configfile: SOURCE / "config/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/experiment.smk"
include: "workflow/rules/ablation.smk"
include: "workflow/rules/patterns.smk"
include: "workflow/rules/views.smk"
include: "workflow/rules/convergence.smk"
include: "workflow/rules/classification.smk"
include: "workflow/rules/studies.smk"


rule all:
    default_target: True
    input:
        [getattr(rules, name).input for name in config["targets"]],


onsuccess:
    announce_results()
