"""The `workbench` command.

Each module of this package that defines `add_arguments(parser)` and `run(args)` is a command, and
its docstring is the help. All are imported for `--help`, so none imports a library at its top.
"""

import argparse
import os
import pkgutil
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from workbench import __version__
from workbench.errors import did_you_mean

# What a shell reports for a program that SIGINT or SIGPIPE ended.
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {_one_line(message)} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    try:
        args = _parse(argv)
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
        return _fail(str(error))


def _parse(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _Parser(prog="workbench", description="Mine itemsets, and run notebooks as reports.")
    parser.add_argument("--version", action="version", version=f"workbench {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command_name")
    for found in pkgutil.iter_modules(__path__):
        module = import_module(f"{__name__}.{found.name}")
        if hasattr(module, "add_arguments"):
            summary = (module.__doc__ or "").partition("\n")[0]
            command = commands.add_parser(
                found.name,
                help=summary,
                description=module.__doc__,
                formatter_class=argparse.RawDescriptionHelpFormatter,
            )
            module.add_arguments(command)
            command.set_defaults(command=module.run)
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
    print(f"workbench: {_one_line(message)}", file=sys.stderr)
    return status


def _one_line(message: str) -> str:
    return " ".join(line.strip() for line in message.splitlines())
