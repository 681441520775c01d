rule fit_study:
    """Cross-validate on a user's own files, then fit on all of them."""
    input:
        files=study_files,
    output:
        model=RESULTS / "studies/{name}/model.h5",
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


rule report_study:
    """Write the one-file report of a study's model."""
    input:
        model=rules.fit_study.output.model,
    output:
        page=report(
            RESULTS / "studies/{name}/report.html", category="studies", labels={"study": "{name}"}
        ),
    log:
        RESULTS / "logs/report_study/{name}.log",
    params:
        job=job,
        step=step("um2l.experiments.stages.report"),
        templates=fingerprint_templates(PACKAGE / "report"),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule studies:
    """A model and a report for each entry of `studies` in the configuration."""
    input:
        expand([rules.fit_study.output.model, rules.report_study.output.page], name=STUDIES),
