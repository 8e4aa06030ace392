"""The `workbench` command.

Each command is a module that defines `add_arguments(parser)` and `run(args)`, and whose
docstring is the help. All are imported for `--help`, so none imports a library at its top.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from workbench import __version__
from workbench.cli.messages import printable, with_flags
from workbench.errors import did_you_mean

_COMMANDS = "init", "mine", "report", "run"
# What a shell reports for a program that SIGINT or SIGPIPE ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {_one_line(message)} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    # jsonschema spends a second importing this, if it can, for a check that no notebook needs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    args = argparse.Namespace()
    try:
        args = _parse(sys.argv[1:] if argv is None else argv)
        status: int = args.command(args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except KeyboardInterrupt:
        return _fail("interrupted.", _INTERRUPTED)
    except MemoryError:
        return _fail("ran out of memory.")
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except ValueError as error:
        return _fail(with_flags(str(error), vars(args)))


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="workbench", description="Mine itemsets, and run notebooks as reports.")
    parser.add_argument("--version", action="version", version=f"workbench {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command_name")
    for name in _COMMANDS:
        module = import_module(f"{__name__}.{name}")
        command = commands.add_parser(
            name,
            help=(module.__doc__ or "").partition("\n")[0],
            description=module.__doc__,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        command.set_defaults(command=module.run)
        if name in argv[:1]:  # Another command's arguments may take long to import.
            module.add_arguments(command)
    args, unknown = parser.parse_known_args(argv)
    chosen = commands.choices.get(args.command_name, parser)
    if unknown:
        options = [word for word in chosen.format_help().split() if word.startswith("--")]
        hint = did_you_mean(unknown[0], (option.rstrip(",.;:)]") for option in options))
        chosen.error(f"unknown argument {unknown[0]!r}.{hint}")
    if chosen is parser:
        parser.print_help()
        parser.exit()
    return args


def _fail(message: str, status: int = 1) -> int:
    lines = map(printable, f"workbench: {message}".splitlines())
    print(*lines, sep="\n", file=sys.stderr)
    return status


def _one_line(message: str) -> str:
    return " ".join(line.strip() for line in message.splitlines())
