rule draw:
    """Split or generate one case for each seed of a block. All methods share them."""
    input:
        data=prepared_unless_generated,
    output:
        cases=RESULTS / "{experiment}/cases/{dataset}/seeds_{first}-{last}.h5",
    log:
        RESULTS / "logs/draw/{experiment}/{dataset}/seeds_{first}-{last}.log",
    params:
        job=job,
        step=draw_step,
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule fit:
    """Fit one method to one block of cases."""
    input:
        cases=rules.draw.output.cases,
    output:
        runs=RESULTS / "{experiment}/runs/{dataset}/{method}/seeds_{first}-{last}.h5",
    log:
        RESULTS / "logs/fit/{experiment}/{dataset}/{method}/seeds_{first}-{last}.log",
    params:
        job=job,
        step=fit_step,
    threads: config["threads_per_fit"]
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule score:
    """Score all runs of an experiment."""
    input:
        cases=cases_of,
        runs=lambda wildcards: runs_in(wildcards.experiment),
    output:
        scores=RESULTS / "{experiment}/scores.csv",
    log:
        RESULTS / "logs/score/{experiment}.log",
    params:
        job=job,
        step=score_step,
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule table:
    """Summarise the scores beside the published numbers."""
    input:
        scores=rules.score.output.scores,
        published=lambda wildcards: published_of(wildcards.experiment),
    output:
        markdown=RESULTS / "{experiment}/tables/{name}.md",
        csv=RESULTS / "{experiment}/tables/{name}.csv",
        latex=RESULTS / "{experiment}/tables/{name}.tex",
        html=report(
            RESULTS / "{experiment}/tables/{name}.html",
            caption="../report/caption.rst",
            category="{experiment}",
            labels={"table or figure": "{name} (table)"},
        ),
    log:
        RESULTS / "logs/table/{experiment}/{name}.log",
    params:
        job=job,
        step=table_step,
        caption=lambda wildcards: regenerated_by(wildcards.experiment),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP


rule figure:
    """Draw the scores, or what was learned on the first seed."""
    input:
        scores=rules.score.output.scores,
        cases=lambda wildcards: cases_of(wildcards, n_blocks=1),
        runs=lambda wildcards: runs_in(wildcards.experiment, n_blocks=1),
    output:
        png=report(
            RESULTS / "{experiment}/figures/{name}.png",
            caption="../report/caption.rst",
            category="{experiment}",
            labels={"table or figure": "{name} (figure)"},
        ),
        pdf=RESULTS / "{experiment}/figures/{name}.pdf",
    log:
        RESULTS / "logs/figure/{experiment}/{name}.log",
    params:
        job=job,
        step=figure_step,
        caption=lambda wildcards: caption_of(wildcards.experiment, wildcards.name),
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        RUN_STEP
