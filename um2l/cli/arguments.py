"""The command's arguments and help."""

import argparse
import math
from collections.abc import Callable
from typing import Any, NoReturn

from um2l import __version__
from um2l.cli.messages import printable

_TABLE = "CSV, TSV, xlsx, xls, ods (book.xlsx#sheet picks a sheet) or Parquet"
_FIT_EXAMPLE = "um2l fit customers.csv --id customer --pairs pairs.csv -o customers.h5"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"um2l: error: {printable(message)} (see '{self.prog} --help')\n")


def parse(argv: list[str]) -> argparse.Namespace:
    """Parse the arguments, or print help or an error and exit."""
    if argv[:1] == ["run"] and argv[1:] not in (["-h"], ["--help"]):
        return argparse.Namespace(handler="packaged.run", snakemake=argv[1:])
    return build_parser().parse_args(argv or ["--help"])


def build_parser() -> argparse.ArgumentParser:
    """The parser of `um2l` and its subcommands."""
    parser = _Parser(
        prog="um2l",
        description="Learn which items are alike, and for which reasons.",
        epilog=_examples(
            "um2l examples", _FIT_EXAMPLE, "um2l report customers.h5 -o customers.html"
        ),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"um2l {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(handler: str, summary: str, *examples: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(
            handler.partition(".")[2],
            help=summary,
            description=f"{summary[0].upper()}{summary[1:]}.",
            epilog=_examples(*examples),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )
        subparser.set_defaults(handler=handler)
        return subparser

    for add in (_fit, _predict, _explain, _neighbors, _suggest, _report, _packaged):
        add(command)
    return parser


_Command = Callable[..., argparse.ArgumentParser]


def _fit(command: _Command) -> None:
    fit = command(
        "learning.fit",
        "find the reasons, test them on unseen items, and save the model",
        _FIT_EXAMPLE,
        "um2l fit customers.csv --id customer --triplets triplets.csv -o triplets.h5",
        "um2l fit products.csv --id product --label shelf -o products.h5",
        "um2l fit members.csv donors.csv --pairs matches.csv -o matches.h5",
    )
    fit.add_argument("items", metavar="ITEMS", help=f"a row for each item: {_TABLE}")
    fit.add_argument(
        "other_items", metavar="OTHER_ITEMS", nargs="?", help="a second table, to link the first to"
    )
    fit.add_argument("-o", "--output", metavar="MODEL", required=True, help="the file to write")
    fit.add_argument("--report", metavar="FILE.html", help="write the report too")
    fit.add_argument("--no-items", action="store_true", help="keep the items' rows out of both")

    known = fit.add_argument_group("what goes together (give one)")
    one = known.add_mutually_exclusive_group(required=True)
    one.add_argument("--label", metavar="COL", help="a column of classes, or of several labels")
    one.add_argument("--pairs", metavar="FILE", help="two ids a row, or a network")
    one.add_argument("--triplets", metavar="FILE", help="three ids a row: anchor, closer, farther")

    _link_options(fit)
    reading = _reading_options(fit)
    columns: dict[str, Any] = {"metavar": "COL", "action": "append", "default": []}
    reading.add_argument("--ignore", **columns, help="leave this column out (repeatable)")
    reading.add_argument("--category", **columns, help="read it as categories (repeatable)")
    reading.add_argument(
        "--kind",
        **columns
        | {"metavar": "COL=KIND", "type": _setting("a column and its kind, as in title=text")},
        help="number, date, time, category, text, tags, place or vector (repeatable)",
    )
    reading.add_argument(
        "--missing", **columns | {"metavar": "VALUE"}, help="read it as a blank (repeatable)"
    )
    reading.add_argument("--label-separator", metavar="SEP", help="what parts a row's labels")

    tuning = fit.add_argument_group("learning (the defaults need no tuning)")
    tuning.add_argument("--n-metrics", metavar="K", type=_at_least(1), help="how many reasons")
    tuning.add_argument("--alpha", metavar="A", type=_positive, help="the penalty's strength")
    tuning.add_argument("--rank", metavar="R", type=_rank, help="a number, 'full' or 'diagonal'")
    tuning.add_argument(
        "--folds", metavar="N", type=int, help="held-out folds (default 3; 0 for none)"
    )
    tuning.add_argument("--seed", metavar="N", type=_at_least(0), default=0, help="default 0")
    tuning.add_argument("--jobs", metavar="N", type=_at_least(1), help="threads to use")


def _predict(command: _Command) -> None:
    predict = command(
        "asking.predict",
        "predict classes or links, as CSV",
        "um2l predict products.h5 products.csv",
        "um2l predict customers.h5 --pairs pairs.csv",
    )
    _model_argument(predict)
    predict.add_argument(
        "items", metavar="ITEMS", nargs="?", help="items to classify, or new items in the pairs"
    )
    _other_items_option(predict)
    questions = predict.add_mutually_exclusive_group()
    questions.add_argument("--pairs", metavar="FILE", help="two ids a row: are they linked?")
    questions.add_argument("--triplets", metavar="FILE", help="three ids a row: which is closer?")
    _link_options(predict)
    _reading_options(predict)


def _explain(command: _Command) -> None:
    explain = command(
        "asking.explain",
        "say why two items are alike or apart, as CSV",
        "um2l explain customers.h5 C156 C280",
        "um2l explain customers.h5 C401 C001 --items new_customers.csv",
    )
    _model_argument(explain)
    explain.add_argument("ids", metavar="ID", nargs=2, help="the two items")
    explain.add_argument("--evidence", action="store_true", help="list the parts of the log odds")
    _new_items_options(explain)


def _neighbors(command: _Command) -> None:
    neighbors = command(
        "asking.neighbors",
        "list the items nearest to one item, as CSV",
        "um2l neighbors customers.h5 C001 -k 5",
        "um2l neighbors customers.h5 C401 --reason 1 --items new_customers.csv",
    )
    _model_argument(neighbors)
    neighbors.add_argument("ids", metavar="ID", nargs="+", help="the item, or several")
    neighbors.add_argument("-k", metavar="N", type=_at_least(1), default=10, help="default 10")
    neighbors.add_argument(
        "--reason", metavar="K", type=int, help="for this reason alone, numbered as in the report"
    )
    _new_items_options(neighbors)


def _suggest(command: _Command) -> None:
    suggest = command(
        "asking.suggest",
        "list the likeliest links that are not known yet, as CSV",
        "um2l suggest customers.h5 C001 -k 5",
        "um2l suggest customers.h5 --items new_customers.csv",
        "um2l suggest matches.h5 --one-to-one --linked",
    )
    _model_argument(suggest)
    suggest.add_argument(
        "ids", metavar="ID", nargs="*", help="default: every item of --items, or else of the model"
    )
    suggest.add_argument("-k", metavar="N", type=_at_least(1), default=10, help="default 10")
    suggest.add_argument("--one-to-one", action="store_true", help="give no item two links")
    suggest.add_argument("--linked", action="store_true", help="only the pairs that it calls links")
    _new_items_options(suggest)


def _report(command: _Command) -> None:
    report = command(
        "learning.report",
        "write a one-file HTML report that works offline",
        "um2l report customers.h5 -o customers.html",
    )
    _model_argument(report)
    report.add_argument("-o", "--output", metavar="FILE.html", required=True, help="where to")


def _packaged(command: _Command) -> None:
    examples = command("packaged.examples", "copy the example tables to a folder", "um2l examples")
    examples.add_argument("folder", metavar="FOLDER", nargs="?", default=".", help="default: here")
    run = command(
        "packaged.run",
        "run the experiments and studies with Snakemake, in the current folder",
        "um2l run --cores 2",
        "um2l run --dry-run",
    )
    run.add_argument("snakemake", metavar="ARGUMENT", nargs="*", help="passed on to Snakemake")


def _model_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file from 'um2l fit'")


def _new_items_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--items", metavar="FILE", help="items to add to those in the model")
    _other_items_option(parser)
    _reading_options(parser)


def _other_items_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--other-items", metavar="FILE", help="items to add to its second table")


def _link_options(parser: argparse.ArgumentParser) -> None:
    links = parser.add_argument_group("reading pairs and triplets")
    links.add_argument(
        "--roles",
        metavar="COL=ROLE",
        nargs="+",
        action="extend",
        type=_setting("COL=ROLE, such as Count=weight"),
        default=[],
        help="what columns mean: first, second, linked; anchor, closer, farther, option, odd, "
        "holds; weight, unused",
    )
    links.add_argument(
        "--skip-unknown", action="store_true", help="leave out rows with an id that no item has"
    )


def _reading_options(parser: argparse.ArgumentParser) -> Any:
    reading = parser.add_argument_group("reading the items")
    reading.add_argument("--id", metavar="COL", help="the column of ids")
    reading.add_argument("--other-id", metavar="COL", help="that of a second table, if another")
    reading.add_argument("--decimal", choices=["point", "comma"], help="if 1,234 is ambiguous")
    reading.add_argument(
        "--dates", choices=["day-first", "month-first"], help="if 01/02/2024 is ambiguous"
    )
    return reading


def _examples(*lines: str) -> str:
    return "examples:\n" + "\n".join(f"  {line}" for line in lines)


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of {least} or more")
        return int(text)

    return whole_number


def _positive(text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return value


def _setting(example: str) -> Callable[[str], tuple[str, str]]:
    def column_and_value(text: str) -> tuple[str, str]:
        column, _, value = text.rpartition("=")
        if not column:
            raise argparse.ArgumentTypeError(f"{text!r} is not {example}")
        return column, value

    return column_and_value


def _rank(text: str) -> int | str:
    return text if text in ("full", "diagonal") else _at_least(1)(text)
