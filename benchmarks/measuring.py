"""Times measures and `to_mlxtend` on large results, here and in an earlier checkout."""

import argparse
import json
import subprocess
from pathlib import Path

from benchmarks.builds import CURRENT, Build

RESULTS = {"chess": 1550, "retail": 6}  # The min_count of each data set.

# This runs under both checkouts, so it uses the public interface alone.
_PROGRAM = """
import json, time
found = wb.frequent(wb.load({path!r}), min_count={min_count})
names = "lift", "strength", "p_value", "chi_squared"
calls = {{name: lambda result, name=name: result.with_measures(name) for name in names}}
calls["to_mlxtend"] = lambda result: result.to_mlxtend()
sample = found.with_measures().head(50_000)  # Sorts the result, which each call would share.
seconds = {{}}
for name, call in calls.items():
    call(sample)
    started = time.perf_counter()
    kept = call(found)
    seconds[f"`{{name}}` of {{len(found):,}} sets"] = time.perf_counter() - started
print(json.dumps(seconds))
"""


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.measuring", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--released", type=Path, help="a checkout to compare with")
    args = parser.parse_args()
    print("| Task | Seconds | Released, seconds | Ratio |\n| --- | --- | --- | --- |")
    for name, min_count in RESULTS.items():
        program = _PROGRAM.format(path=str(args.data / f"{name}.dat.gz"), min_count=min_count)
        before = _run(Build("released", args.released), program) if args.released else {}
        for task, seconds in _run(CURRENT, program).items():
            versus = f"{before[task]:.2f} | {before[task] / seconds:.1f}×" if before else " | "
            print(f"| {task} from {name} | {seconds:.2f} | {versus} |", flush=True)


def _run(build: Build, program: str) -> dict[str, float]:
    return json.loads(subprocess.check_output(build.python(program), env=build.environment))


if __name__ == "__main__":
    main()
