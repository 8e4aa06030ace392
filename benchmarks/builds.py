"""Other builds of the workbench, which are timed beside this one in processes of their own."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]


class Build(NamedTuple):
    """A checkout of the workbench, and the environment variables that it runs with."""

    name: str
    checkout: Path = ROOT
    variables: tuple[tuple[str, str], ...] = ()

    @property
    def environment(self) -> dict[str, str]:
        # An installed package has its bytecode, so a checkout must be allowed to write its own.
        own = {"PYTHONPATH": str(self.checkout.resolve()), "PYTHONDONTWRITEBYTECODE": ""}
        return os.environ | dict(self.variables) | own

    def python(self, code: str) -> list[str]:
        """A command that imports this build as `wb`, and these benchmarks, and then runs `code`."""
        imports = f"import sys, workbench as wb; sys.path.insert(0, {str(ROOT)!r})"
        return [sys.executable, "-P", "-c", f"{imports}\n{code}"]

    def command(self, *arguments: str) -> list[str]:
        return [sys.executable, "-P", "-m", "workbench", *arguments]


CURRENT = Build("current")
WITHOUT_AVX512 = Build(
    "without AVX-512", variables=(("NUMBA_CPU_NAME", "haswell"), ("NUMBA_CPU_FEATURES", ""))
)
