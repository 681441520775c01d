REPORT = SOURCE / "workflow/report"
CAPTIONS = read_yaml(REPORT / "captions.yaml")
# The replication page shows these besides each experiment's first table.
FURTHER_TABLES = {("ablation", "solvers"), ("classification", "wins"), ("classification", "vote")}
FURTHER_TABLES |= {("circles", "f1"), ("circles", "plain_ber"), ("weak_labels", "first_proposal")}
FURTHER_TABLES |= {("circles", "count"), ("named_reasons", "unseen_links"), ("named_reasons", "words")}
FURTHER_TABLES |= {("topics", "coherence"), ("topics", "distinct_words")}
FURTHER_TABLES |= {(name, table) for name in ("links", "materials") for table in config[name]["tables"]}
FURTHER_TABLES |= {(name, t) for name in ("hidden_links", "matching") for t in config[name]["tables"]}


def tables(experiment):
    names = config[experiment].get("tables", [])
    return expand(rules.table.output, experiment=experiment, name=names)


def figures(experiment):
    names = config[experiment].get("figures", [])
    return expand(rules.figure.output, experiment=experiment, name=names)


def files_of_targets(wildcards):
    return [file for name in config["targets"] for file in getattr(rules, name).input]


def published_of(experiment):
    path = SOURCE / "data" / "published" / f"{experiment}.csv"
    return str(path) if path.exists() else []


def layout_of(experiment):
    """What tables and figures may know of the configuration."""
    section = config[experiment]
    printed = ("title", "stand_in_for", "published_as")
    return {
        "datasets": {
            name: {key: CATALOGUE[name][key] for key in printed if key in CATALOGUE[name]}
            for name in section["datasets"]
        },
        "methods": {
            name: section["methods"][name]
            | {"options": configuration.method_options(section, name)}
            for name in configuration.chosen_methods(section)
        },
        "cases": section["cases"],
    }


def wanted_table(experiment, name):
    words = CAPTIONS.get(experiment, {})
    titles = CAPTIONS["any"]["tables"] | words.get("tables", {})
    return {
        "function": f"um2l.experiments.{experiment}.tables.{name}",
        "title": titles.get(name, name.replace("_", " ").capitalize()),
        "papers": words.get("papers", []),
    }


def table_step(wildcards):
    wanted = wanted_table(wildcards.experiment, wildcards.name)
    layout = layout_of(wildcards.experiment)
    return step("um2l.experiments.stages.table", [wanted["function"]], wanted=wanted, layout=layout)


def figure_step(wildcards):
    function = f"um2l.experiments.{wildcards.experiment}.figures.{wildcards.name}"
    layout = layout_of(wildcards.experiment)
    return step("um2l.experiments.stages.figure", [function], function=function, layout=layout)


def caption_of(experiment, figure):
    methods = layout_of(experiment)["methods"]
    last = list(methods)[-1]
    caption = CAPTIONS.get(experiment, {}).get("figures", {}).get(figure, figure)
    return caption.replace("{last}", f'"{methods[last].get("label", last)}"')


def regenerated_by(experiment):
    return " ".join((getattr(rules, experiment).rule.docstring or "").split())


def describe_dataset(name):
    entry = CATALOGUE[name]
    kind, title = "Generated data" if "generator" in entry else "Real data", entry["title"]
    if "stand_in_for" in entry:
        kind, title = f"{kind}, as a stand-in", f"{title} (for {entry['stand_in_for']})"
    return {"kind": kind, "title": title, "credit": entry["credit"], "terms": entry["terms"]}


def index_step(wildcards):
    experiments = {
        name: {
            "regenerates": regenerated_by(name),
            "seeds": config[name]["seeds"],
            "max_rows": config[name]["cases"].get("max_rows"),
            "datasets": list(map(describe_dataset, config[name]["datasets"])),
            "tables": config[name].get("tables", []),
            "figures": {key: caption_of(name, key) for key in config[name].get("figures", [])},
        }
        for name in EXPERIMENTS
    }
    studies = {
        name: "generated example tables" if study.get("packaged") else Path(study["items"]).name
        for name, study in STUDIES.items()
        if "studies" in config["targets"]
    }
    content = {"description": config["description"], "experiments": experiments, "studies": studies}
    content["terms"] = read_yaml(REPORT / "terms.yaml")
    return step("um2l.experiments.stages.index", content=content)


def replication_step(wildcards):
    experiments = {
        name: {
            "regenerates": regenerated_by(name),
            "layout": layout_of(name),
            "tables": [
                wanted_table(name, table)
                for position, table in enumerate(config[name].get("tables", []))
                if position == 0 or (name, table) in FURTHER_TABLES
            ],
        }
        for name in EXPERIMENTS
    }
    uses = [table["function"] for entry in experiments.values() for table in entry["tables"]]
    return step("um2l.experiments.stages.replication", uses, experiments=experiments)


def announce_results():
    targets = workflow.dag.targetjobs
    files = [str(file) for target in targets for file in target.output or target.input]
    # A table's page is a part of the index.
    pages = (".md", ".png", "index.html", "report.html")
    if shown := [file for file in files if file.endswith(pages)]:
        print("Results:", *shown, sep="\n  ")
