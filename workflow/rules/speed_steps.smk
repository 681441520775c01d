SPEED = config["speed"]
SPEED_RESULTS = RESULTS / "speed"
SPEED_SOURCE = PACKAGE / "experiments/speed"
SEEDED = {"seed": config["first_seed"]}
# Each probe's function, and its settings.
PROBES = {
    **{name: (f"parts.{name}", SEEDED) for name in ("evaluation", "solvers", "queries", "blanks")},
    **{
        name: ("scale.growth", {"workload": name, "items": SPEED["sizes"]["large"], **SEEDED})
        for name in ("labels", "pairs", "triplets")
    },
    "text": ("scale.large", {"workload": "text", "items": SPEED["sizes"]["texts"], **SEEDED}),
    "anchors": (
        "scale.anchors",
        {"items": SPEED["sizes"]["large"], "alpha": SPEED["alpha"], **SEEDED},
    ),
    "threads": ("scale.threads", {"items": SPEED["sizes"]["threads"], **SEEDED}),
    "doors": ("doors.doors", {"sizes": SPEED["sizes"]["doors"], **SEEDED}),
    "compiling": ("startup.compiling", {}),
    "commands": ("startup.commands", {}),
    "overhead": ("startup.overhead", {"targets": SPEED["overhead_of"]}),
}
# Only a checkout holds the release.
if SPEED["release"] and (SOURCE / ".git").exists():
    for probe, unit in {"embeddings": "items", "predicting": "pairs"}.items():
        sized = {"commit": SPEED["release"], unit: SPEED["sizes"][probe], **SEEDED}
        PROBES[probe] = (f"release.{probe}", sized)
# These measure elapsed time, so nothing may run beside them.
ALONE = {"threads", "doors", "compiling", "commands", "overhead"}


def speed_step(module, uses=(), **settings):
    return step(f"um2l.experiments.speed.{module}", uses, **settings)


def probe_step(wildcards):
    name, options = known(wildcards.name, PROBES, "probe")
    function = f"um2l.experiments.speed.{name}"
    in_new_processes = name.startswith(("startup.", "doors.", "release.")) and "um2l.cli."
    uses = [function, in_new_processes]
    return speed_step("probe", uses, probe=wildcards.name, function=function, options=options)


def peer_step(wildcards):
    subjects = {"dataset": wildcards.dataset, "peer": wildcards.name}
    return speed_step("peers", **subjects, **SEEDED, **SPEED["cap"])


def environment_of_peer(wildcards):
    """scikit-learn's NCA runs in ours."""
    return [] if wildcards.name == "nca" else SPEED_RESULTS / "environments/peers"


def ours_step(wildcards):
    return speed_step("ours", dataset=wildcards.dataset, alpha=SPEED["alpha"], **SEEDED)


def first_cases(experiment, dataset, count):
    first = config["first_seed"]
    return RESULTS / f"{experiment}/cases/{dataset}/seeds_{first}-{first + count - 1}.h5"


def matching_step(wildcards):
    scripts = [f"um2l.experiments.speed.splink_{job}" for job in ("papers", "records")]
    uses = ["um2l.estimators.pairs", *scripts]
    return speed_step("matching", uses, records=SPEED["sizes"]["records"], **SEEDED)


def speed_summary_step(wildcards):
    titles, networks = (
        {name: known(name, CATALOGUE, "data set")["title"] for name in SPEED[key]}
        for key in ("datasets", "networks")
    )
    settings = {"alpha": SPEED["alpha"], **SEEDED, **SPEED["cap"]}
    return speed_step("summary", titles=titles, networks=networks, settings=settings)
