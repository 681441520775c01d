import atexit
import json
import os
import re
import subprocess
import sys
import tempfile

import yaml
from snakemake.exceptions import WorkflowError
from snakemake.settings.types import DeploymentMethod
from snakemake.utils import update_config

# A checkout runs its own code, whichever um2l is installed.
if (SOURCE / "um2l").is_dir():
    sys.path.insert(0, str(SOURCE))

from um2l.experiments import configuration
from um2l.experiments.fingerprint import PACKAGE, fingerprint, fingerprint_templates
from um2l.files.sheet_names import split_sheet


def read_yaml(path):
    return yaml.safe_load((SOURCE / path).read_bytes())


# Not by `configfile`, which Snakemake skips in a module that is given a configuration.
settings = read_yaml("config/datasets.yaml") | read_yaml("config/config.yaml")
update_config(settings, config)
try:
    config = configuration.checked(settings, read_yaml("workflow/schemas/config.yaml"))
except configuration.ConfigurationError as error:
    sys.exit(f"Error: {error}")

RESULTS = Path(config["results"]).expanduser()
DOWNLOADS = Path(config["downloads"]).expanduser()
CATALOGUE = config["catalogue"]
SOURCES = {file["path"]: file for entry in CATALOGUE.values() for file in entry.get("files", [])}
STUDIES = {name: study for name, study in config["studies"].items() if study}
EXPERIMENTS = [name for name in config["targets"] if name in configuration.experiments_in(config)]
STUDY_FILES = ("items", "other_items", "pairs", "triplets")
ENVIRONMENT = SOURCE / "environment.yml"
STEP_SCRIPT = str(SOURCE / "workflow/scripts/step.py")
RUN_STEP = "{params.job:q} --log {log:q} --step {params.step:q}"


wildcard_constraints:
    experiment="|".join(configuration.experiments_in(config)),
    dataset=r"\w+",
    method=r"\w+",
    name=r"\w+",
    number=r"\d+",
    first=r"\d+",
    last=r"\d+",


def step(module, uses=(), **settings):
    """All that a job's result depends on besides its files. The job reruns when this changes."""
    code = fingerprint([module, *filter(None, uses)])
    return json.dumps({"module": module, "code": code, "settings": settings})


def in_conda():
    return DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method


def start_warm_process():
    """See workflow/scripts/warm.py. Only Linux can safely fork after those imports."""
    if sys.platform != "linux" or workflow.non_local_exec or in_conda():
        return
    folder = tempfile.TemporaryDirectory()
    address = os.path.join(folder.name, "jobs")
    os.environ.update(UM2L_WARM_SOCKET=address)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, STEP_SCRIPT, "--serve", address], **quiet)
    atexit.register(lambda: (process.terminate(), process.wait(), folder.cleanup()))


def drop_idle_rate_limit():
    """Under a limit, Snakemake wakes once more each second for every job that has ended, which
    soon takes a whole core. No option lifts its default of 100 jobs a second; a lower one stays.
    """
    limit = workflow.scheduler.job_rate_limiter
    if limit and limit.max_jobs >= 100 * limit.timespan:
        workflow.scheduler.job_rate_limiter = None


def job(wildcards, input, output, threads):
    """The command, files and threads of a job. Snakemake does not rerun for a change in these."""
    command = ["python" if in_conda() else sys.executable, STEP_SCRIPT, "--threads", str(threads)]
    for name, files in [*input.items(), *output.items()]:
        if isinstance(files, str):
            command += ["--file", name, files]
        elif files:
            command += ["--files", name, *files]
    return command


def fetch_job(wildcards, input, output, threads):
    """A checksum pins the result, so neither the source nor the mirror is a reason to rerun."""
    source = dict(SOURCES[wildcards.path])
    if "wheel" in source:
        source["wheel"] = config["wheels"][source["wheel"]]
    mirror = config["data_mirror"] or os.environ.get("UM2L_DATA_MIRROR")
    extra = {"source": source, "wheel_cache": str(DOWNLOADS / "wheels"), "mirror": mirror}
    return [*job(wildcards, input, output, threads), "--extra", json.dumps(extra)]


def fetch_step(wildcards):
    sha256 = SOURCES[wildcards.path]["sha256"]
    return json.dumps({"module": "um2l.experiments.stages.fetch", "code": sha256, "settings": {}})


def known(name, choices, kind):
    try:
        configuration.require_known([name], choices, kind)
    except configuration.ConfigurationError as error:
        raise WorkflowError(str(error)) from None
    return choices[name]


def entry_of(wildcards):
    return known(wildcards.dataset, CATALOGUE, "data set")


def downloads_of(wildcards):
    return [DOWNLOADS / file["path"] for file in entry_of(wildcards)["files"]]


def prepared_unless_generated(wildcards):
    return [] if "generator" in entry_of(wildcards) else rules.prepare.output.data


def prepare_step(wildcards):
    entry = entry_of(wildcards)
    return step(
        "um2l.experiments.stages.prepare",
        checksums=[file["sha256"] for file in entry["files"]],
        reader=entry["reader"],
        options=entry.get("options", {}),
    )


def draw_step(wildcards):
    entry = entry_of(wildcards)
    function = f"um2l.experiments.{wildcards.experiment}.draw.draw"
    generator = entry.get("generator")
    return step(
        "um2l.experiments.stages.draw",
        uses=[function, generator and generator["function"]],
        function=function,
        dataset=wildcards.dataset,
        stream=entry.get("same_draws_as", wildcards.dataset),
        seeds=list(range(int(wildcards.first), int(wildcards.last) + 1)),
        options=config[wildcards.experiment]["cases"] | entry.get("cases", {}),
        generator=generator,
    )


def fit_step(wildcards):
    section = config[wildcards.experiment]
    method = known(wildcards.method, section["methods"], "method")
    function = f"um2l.experiments.{wildcards.experiment}.fit.fit"
    return step(
        "um2l.experiments.stages.fit",
        uses=[function, method["estimator"]],
        function=function,
        dataset=wildcards.dataset,
        method=wildcards.method,
        estimator=method["estimator"],
        options=dict(sorted(configuration.method_options(section, wildcards.method).items())),
        sweep=method.get("sweep"),
    )


def score_step(wildcards):
    function = f"um2l.experiments.{wildcards.experiment}.score.score"
    return step("um2l.experiments.stages.score", uses=[function], function=function)


def block_files(pattern, experiment, methods, n_blocks):
    return [
        pattern.format(experiment=experiment, dataset=dataset, method=method, first=a, last=b)
        for dataset in config[experiment]["datasets"]
        for method in methods
        for a, b in configuration.blocks(
            configuration.seeds_of(config, experiment, method, dataset), config["seeds_per_job"]
        )[:n_blocks]
    ]


def cases_of(wildcards, n_blocks=None):
    return block_files(str(rules.draw.output.cases), wildcards.experiment, [None], n_blocks)


def runs_in(experiment, n_blocks=None):
    methods = configuration.chosen_methods(config[experiment])
    return block_files(str(rules.fit.output.runs), experiment, methods, n_blocks)


def study_of(wildcards):
    """The study's settings. The files of a packaged one lie beside the Snakefile."""
    study = dict(known(wildcards.name, STUDIES, "study"))
    folder = SOURCE if study.pop("packaged", False) else Path()
    for key in study.keys() & STUDY_FILES:
        study[key] = str(folder / Path(study[key]).expanduser())
    return study


def study_files(wildcards):
    study = study_of(wildcards)
    return [split_sheet(study[key])[0] for key in STUDY_FILES if key in study]


def study_step(wildcards):
    later = ("folds", "suggestions", "suggestion_jobs")
    settings = {key: value for key, value in study_of(wildcards).items() if key not in later}
    return step("um2l.experiments.stages.study", settings=settings)


def study_folds(wildcards):
    return study_of(wildcards).get("folds", 3)


def study_fold_step(wildcards):
    place = {"number": int(wildcards.number), "n_folds": study_folds(wildcards)}
    return step("um2l.experiments.stages.study_fold", **place)


def study_refits(wildcards):
    numbers = range(study_folds(wildcards))
    return [RESULTS / f"studies/{wildcards.name}/parts/fold_{number}.h5" for number in numbers]


def suggestion_step(wildcards):
    study = study_of(wildcards)
    place = {"number": int(wildcards.number), "n_blocks": study.get("suggestion_jobs", 1)}
    return step("um2l.experiments.stages.study_suggest", n_links=study["suggestions"], **place)


def suggestion_blocks(wildcards):
    numbers = range(study_of(wildcards).get("suggestion_jobs", 1))
    return [RESULTS / f"studies/{wildcards.name}/parts/suggestions_{n}.csv" for n in numbers]
