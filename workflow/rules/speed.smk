include: "speed_steps.smk"


rule peer_environment:
    """Install the peer libraries, apart from ours."""
    input:
        requirements=SPEED_SOURCE / "{name}.txt",
    output:
        environment=directory(SPEED_RESULTS / "environments/{name}"),
    log:
        RESULTS / "logs/speed/environments/{name}.log",
    params:
        job=job,
        step=lambda wildcards: speed_step("environment", python=SPEED["python"]),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule speed_split:
    """Split a data set for us and the peers alike."""
    input:
        data=rules.prepare.output.data,
    output:
        split=SPEED_RESULTS / "splits/{dataset}.npz",
    log:
        RESULTS / "logs/speed/split/{dataset}.log",
    params:
        job=job,
        step=lambda wildcards: speed_step("split", **SEEDED),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule time_peer:
    """Fit one peer. An edit to our estimators does not rerun this."""
    input:
        split=rules.speed_split.output.split,
        environment=environment_of_peer,
    output:
        measures=SPEED_RESULTS / "peers/{dataset}/{name}.csv",
    log:
        RESULTS / "logs/speed/peers/{dataset}/{name}.log",
    params:
        job=job,
        step=peer_step,
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule time_ours:
    """Fit our classifier, with one metric and at its defaults."""
    input:
        split=rules.speed_split.output.split,
    output:
        measures=SPEED_RESULTS / "ours/{dataset}.csv",
    log:
        RESULTS / "logs/speed/ours/{dataset}.log",
    params:
        job=job,
        step=ours_step,
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule time_links:
    """Fit our link model and boosting to a real network."""
    input:
        cases=first_cases("links", "{dataset}", 1),
    output:
        measures=SPEED_RESULTS / "links/{dataset}.csv",
    log:
        RESULTS / "logs/speed/links/{dataset}.log",
    params:
        job=job,
        step=lambda wildcards: speed_step("links", dataset=wildcards.dataset, **SEEDED),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule time_matching:
    """Match two tables, beside Splink."""
    input:
        cases=first_cases("matching", "dblp_acm_unseen", 3),
        environment=SPEED_RESULTS / "environments/splink",
    output:
        measures=SPEED_RESULTS / "matching.csv",
    log:
        RESULTS / "logs/speed/matching.log",
    params:
        job=job,
        step=matching_step,
    threads: lambda wildcards: workflow.cores
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule speed_probe:
    """Measure one thing on generated data."""
    output:
        measures=SPEED_RESULTS / "probes/{name}.csv",
    log:
        RESULTS / "logs/speed/probes/{name}.log",
    params:
        job=job,
        step=probe_step,
    threads: lambda wildcards: workflow.cores if wildcards.name in ALONE else 1
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule speed:
    """Our speed and memory against their targets and the peer libraries, all on this machine."""
    input:
        measures=[
            *expand(rules.time_ours.output, dataset=SPEED["datasets"]),
            *expand(rules.time_peer.output, dataset=SPEED["datasets"], name=SPEED["peers"]),
            *expand(rules.time_links.output, dataset=SPEED["networks"]),
            rules.time_matching.output.measures,
            *expand(rules.speed_probe.output, name=PROBES),
        ],
        template=SPEED_SOURCE / "performance.md.j2",
    output:
        scores=SPEED_RESULTS / "scores.csv",
        table=SPEED_RESULTS / "targets.md",
        page=SPEED_RESULTS / "performance.md",
        png=SPEED_RESULTS / "peers.png",
        pdf=SPEED_RESULTS / "peers.pdf",
    log:
        RESULTS / "logs/speed/summary.log",
    params:
        job=job,
        step=speed_summary_step,
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP
