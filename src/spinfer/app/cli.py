"""The `spinfer` command. Nothing heavy is imported until a fit or the workflow starts."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from spinfer import methods, progress
from spinfer.app.options import COMMANDS, Options, options_of
from spinfer.core import memory


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"spinfer: {message} (see {self.prog} --help)\n")


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["run"]:
        from spinfer.replication.pipeline.launch import run

        return run(arguments[1:])
    parser = _parser()
    parsed, unknown = parser.parse_known_args(arguments)
    given = {name: value for name, value in vars(parsed).items() if value is not None}
    if given.pop("version"):
        from importlib.metadata import version

        print(f"spinfer {version('spinfer')}")
        return 0
    if "model" not in given:
        parser.error("give a command, fit or run")
    if unknown and not unknown[0].startswith("--"):
        parser.error(f"unexpected {unknown[0]!r}; a list takes commas, and a pattern quotes")
    out = given.pop("out", None)
    # Options names a mistyped option, and suggests the right one.
    mistyped = {argument[2:].split("=")[0]: None for argument in unknown[:1]}
    return _fit(mistyped | {name: _joined(value) for name, value in given.items()}, out)


def _fit(given: dict[str, Any], out: Path | None) -> int:
    if memory.ulimits():  # Arrow's own allocator would reserve 1 GB of them at once
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    from spinfer.app import job

    try:
        with progress.shown():
            summary = job.run(Options.from_mapping(given), out)
    except (ValueError, OSError) as error:
        print(f"spinfer: {error}", file=sys.stderr)
        return 1
    except MemoryError:
        room = memory.tightest()
        advice = f"fit fewer units or rows, or {room.cure}"
        print(f"spinfer: out of memory {room.where}; {advice}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    encoding = sys.stdout.encoding or "utf-8"
    summary += f"\n\nWritten to {out}" if out else ""
    with suppress(BrokenPipeError):  # as when piped to head
        print(summary.encode(encoding, "backslashreplace").decode(encoding), flush=True)
    return 0


def _joined(value: object) -> object:
    """`--up 1 --up 2` is `--up 1,2`."""
    return ",".join(value) if isinstance(value, list) else value


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="spinfer", description="Learn couplings from binary data.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    fit = commands.add_parser("fit", help="fit a model to a file of your own")
    commands.add_parser("run", help="replicate the papers here; takes Snakemake's arguments")
    models = fit.add_subparsers(title="models", dest="model", metavar="MODEL", required=True)
    for model in methods.METHODS:
        purpose, example = COMMANDS[model].purpose, COMMANDS[model].example
        command = models.add_parser(
            model,
            help=purpose,
            usage="%(prog)s FILE [options]",
            description=f"Fit {purpose}.",
            epilog=f"Example: spinfer fit {model} {example} --out fit",
        )
        formats = "CSV, TSV, Parquet, xlsx or npy; for spikes also NWB, mat, npz or a Phy folder"
        command.add_argument("file", metavar="FILE", help=formats)
        command.add_argument(
            "--out", type=Path, metavar="DIR", help="write parameters, settings and pictures here"
        )
        _add_options(command, model)
    return parser


def _add_options(command: argparse.ArgumentParser, model: str) -> None:
    options = options_of(model)
    titles = dict.fromkeys(option.section for option in options.values())
    sections = {title: command.add_argument_group(title) for title in titles}
    for name, option in options.items():
        settings: dict[str, Any] = {"metavar": option.metavar, "help": option.help}
        if not option.metavar:
            settings = {"action": "store_const", "const": True, "help": option.help}
        elif option.metavar.startswith("["):
            settings |= {"metavar": option.metavar.strip("[]"), "nargs": "?", "const": True}
        elif "," in option.metavar:
            settings["action"] = "append"
        sections[option.section].add_argument(f"--{name}", **settings)
