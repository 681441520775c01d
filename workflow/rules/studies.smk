rule fit_study:
    """Fit a model to a user's own files."""
    input:
        files=study_files,
    output:
        model=RESULTS / "studies/{name}/parts/whole.h5",
    log:
        RESULTS / "logs/fit_study/{name}.log",
    params:
        job=job,
        step=study_step,
    threads: config["threads_per_fit"]
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule fit_study_fold:
    """Refit it without one fold of the items."""
    input:
        whole=rules.fit_study.output.model,
    output:
        refit=RESULTS / "studies/{name}/parts/fold_{number}.h5",
    log:
        RESULTS / "logs/fit_study_fold/{name}_{number}.log",
    params:
        job=job,
        step=study_fold_step,
    threads: config["threads_per_fit"]
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule review_study:
    """Test the model on the items that each refit lacks."""
    input:
        whole=rules.fit_study.output.model,
        refits=study_refits,
    output:
        model=RESULTS / "studies/{name}/model.h5",
    log:
        RESULTS / "logs/review_study/{name}.log",
    params:
        job=job,
        step=lambda wildcards: step("um2l.experiments.stages.study_review"),
    threads: config["threads_per_fit"]
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule suggest_block:
    """List the likeliest new links for one block of the items."""
    input:
        whole=rules.fit_study.output.model,
    output:
        block=RESULTS / "studies/{name}/parts/suggestions_{number}.csv",
    log:
        RESULTS / "logs/suggest_block/{name}_{number}.log",
    params:
        job=job,
        step=suggestion_step,
    threads: config["threads_per_fit"]
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule join_suggestions:
    """Join the blocks."""
    input:
        parts=suggestion_blocks,
    output:
        joined=RESULTS / "studies/{name}/suggestions.csv",
    log:
        RESULTS / "logs/join_suggestions/{name}.log",
    params:
        job=job,
        step=lambda wildcards: step("um2l.experiments.stages.join"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule report_study:
    """Write the one-file report of a study's model."""
    input:
        model=rules.review_study.output.model,
    output:
        page=report(
            RESULTS / "studies/{name}/report.html", category="studies", labels={"study": "{name}"}
        ),
    log:
        RESULTS / "logs/report_study/{name}.log",
    params:
        job=job,
        step=lambda wildcards: step("um2l.experiments.stages.report"),
        templates=fingerprint_templates(PACKAGE / "report"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule studies:
    """A model, a report and any suggestions for each entry of `studies` in the configuration."""
    input:
        expand([rules.review_study.output.model, rules.report_study.output.page], name=STUDIES),
        expand(
            rules.join_suggestions.output.joined,
            name=[name for name, study in STUDIES.items() if study.get("suggestions")],
        ),
