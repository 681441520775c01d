"""Draw a block of cases, a split or a generated problem for each seed, for all methods to share."""

import pkgutil
import zlib
from pathlib import Path

import numpy as np

from um2l.experiments.records import Tree, read_record, write_record


def run(
    cases: Path,
    function: str,
    dataset: str,
    stream: str,
    seeds: list[int],
    options: Tree,
    generator: Tree | None,
    data: Path | None = None,
) -> None:
    """The random numbers depend on the name `stream` and the seed, and on nothing else."""
    draw = pkgutil.resolve_name(function)
    prepared = read_record(data)["data"] if data else None
    drawn = {}
    for seed in seeds:
        rng = np.random.default_rng([zlib.crc32(stream.encode()), seed])
        source = _generate(generator, rng) if generator else prepared
        drawn[str(seed)] = draw(source, rng, **options)._asdict()
    settings = {"stream": stream, "seeds": seeds, "options": options, "generator": generator}
    write_record(cases, {"dataset": dataset, "seeds": drawn}, settings, [data] if data else [])


def _generate(generator: Tree, rng: np.random.Generator) -> object:
    generate = pkgutil.resolve_name(generator["function"])
    return generate(**generator.get("options", {}), random_state=int(rng.integers(2**31)))
