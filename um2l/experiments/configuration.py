"""Check the workflow's configuration, and cut it into what each job needs."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from itertools import groupby
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

Settings = dict[str, Any]

# Paths and names, which stay text even when they look like numbers.
_TEXT_KEYS = {"results", "downloads", "data_mirror", "replication_page", "label", "title", "sha256"}
_TEXT_KEYS |= {"items", "pairs", "triplets", "id", "ignore", "categories", "missing", "description"}
_WORDS = {"true": True, "false": False, "null": None}


class ConfigurationError(Exception):
    """The configuration has a mistake, which the message names."""


def checked(config: Mapping[str, Any], schema: Mapping[str, Any]) -> Settings:
    """Return `config` with its numbers as numbers, or raise `ConfigurationError`."""
    settings = _typed(config)
    error = best_match(Draft202012Validator(schema).iter_errors(settings))
    if error is not None:
        place = ".".join(map(str, error.absolute_path)) or "the configuration"
        if error.validator == "additionalProperties":
            require_known(error.instance, error.schema["properties"], f"key in {place}")
        raise ConfigurationError(f"In {place}: {error.message}.")
    for name, entry in settings["catalogue"].items():
        wheels = [file["wheel"] for file in entry.get("files", []) if "wheel" in file]
        require_known(wheels, settings["wheels"], f"wheel in catalogue.{name}")
    for name, section in experiments_in(settings).items():
        require_known(section["datasets"], settings["catalogue"], f"data set in {name}.datasets")
        place = f"data set in {name}.seeds_by_dataset"
        require_known(section.get("seeds_by_dataset", {}), settings["catalogue"], place)
        require_known(section.get("only", []), section["methods"], f"method in {name}.only")
    return settings


def require_known(names: Iterable[str], known: Iterable[str], kind: str) -> None:
    choices = list(known)
    for name in names:
        if name not in choices:
            guesses = get_close_matches(str(name), choices, n=1)
            hint = f"Did you mean {guesses[0]!r}?" if guesses else f"Known: {', '.join(choices)}."
            raise ConfigurationError(f"Unknown {kind}: {name!r}. {hint}")


def experiments_in(config: Settings) -> dict[str, Settings]:
    """The sections that compare methods on data sets."""
    return {
        name: section
        for name, section in config.items()
        if isinstance(section, dict) and {"datasets", "methods"} <= section.keys()
    }


def chosen_methods(section: Settings) -> list[str]:
    return list(section.get("only") or section["methods"])


def method_options(section: Settings, method: str) -> Settings:
    """The estimator's arguments: the method's own, over the protocol's if it follows that."""
    definition = section["methods"][method]
    inherited = section.get("protocol", {}) if definition.get("follows_protocol") else {}
    return {**inherited, **definition.get("options", {})}


def seeds_of(
    config: Settings, experiment: str, method: str | None = None, dataset: str | None = None
) -> range:
    section = config[experiment]
    count = section.get("seeds_by_dataset", {}).get(dataset, section["seeds"])
    limit = section["methods"][method].get("seeds") if method else None
    return range(config["first_seed"], config["first_seed"] + count)[:limit]


def blocks(seeds: range, size: int) -> list[tuple[int, int]]:
    """First and last seed of each job. Cuts fall on multiples of `size`, so they never move."""
    groups = (list(group) for _, group in groupby(seeds, key=lambda seed: seed // size))
    return [(group[0], group[-1]) for group in groups]


def _typed(value: Any) -> Any:
    """YAML reads 1e-3 as text, and `--config` reads every nested value as text."""
    if isinstance(value, Mapping):
        return {key: item if key in _TEXT_KEYS else _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[+-]?\d+", value):
        return int(value)
    if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", value):
        return float(value)
    return _WORDS.get(value.lower(), value)
