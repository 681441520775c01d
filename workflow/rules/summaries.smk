rule index:
    """One page with every table and figure of the configured targets."""
    input:
        shown=files_of_targets,
        template=REPORT / "index.html",
    output:
        page=RESULTS / "index.html",
    log:
        RESULTS / "logs/index.log",
    params:
        job=job,
        step=index_step,
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


if config["replication_page"]:

    rule replication:
        """Our numbers beside the published ones, and a verdict on each claim of the supplements."""
        input:
            scores=expand(rules.score.output.scores, experiment=EXPERIMENTS),
            runs=lambda wildcards: [file for name in EXPERIMENTS for file in runs_in(name)],
            published=list(filter(None, map(published_of, EXPERIMENTS))),
        output:
            page=config["replication_page"],
        log:
            RESULTS / "logs/replication.log",
        params:
            job=job,
            step=replication_step,
        localrule: True
        conda:
            ENVIRONMENT
        shell:
            RUN_STEP
