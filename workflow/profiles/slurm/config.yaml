# snakemake --profile workflow/profiles/slurm; docs/cluster.md is the guide.
executor: slurm
jobs: 200
local-cores: 2
scheduler: greedy
latency-wait: 30
rerun-incomplete: true
retries: 2

# Only fits and a study's parts are submitted; their threads are `threads_per_fit`.
# Add slurm_account and slurm_partition here if your cluster asks for them. Memory is in MB and
# time in minutes.
default-resources:
  mem_mb: 1000 * attempt
  runtime: 10 * attempt

# Measured on paper.yaml's data: a fit peaks below 1,100 MB, and a block of seeds takes at most
# twelve minutes. A classification job may also use its time_limit on each seed.
set-resources:
  fit:
    mem_mb: 2000 * attempt
    runtime: 40 * attempt
  fit_study: &study
    mem_mb: (1500 + 40 * input.size_mb) * attempt
    runtime: 30 * attempt
  fit_study_fold: *study
  review_study: *study
  suggest_block: *study
