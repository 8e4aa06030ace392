"""Run a batch of notebooks, and write a report for each run and an index.

Runs that are up to date are skipped, so the same command resumes a batch that was stopped.
"""

import argparse
from collections import Counter
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("batch", metavar="BATCH", help="a YAML file, or a name such as paper")
    parser.add_argument("--out", metavar="DIR", help="where to write (default: results/NAME)")
    parser.add_argument(
        "--jobs",
        "-j",
        type=int,
        metavar="N",
        help="runs at once, which share the cores (default: one a core, at most 4)",
    )
    parser.add_argument("--force", action="store_true", help="also rerun what is up to date")
    parser.add_argument("--dry-run", action="store_true", help="check the file and list its runs")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def run(args: argparse.Namespace) -> int:
    from workbench.batch.parameters import as_typed
    from workbench.batch.plan import find_batch, read_plan
    from workbench.batch.runner import is_up_to_date, run_batch

    if args.jobs is not None and args.jobs < 1:
        raise ValueError(f"--jobs must be 1 or more, not {args.jobs}.")
    plan = read_plan(find_batch(args.batch))
    out = Path(args.out).expanduser() if args.out else Path("results", plan.path.stem)
    if args.dry_run:
        width = max(len(job.name) for job in plan.jobs)
        for job in plan.jobs:
            action = "skip" if not args.force and is_up_to_date(job, out) else "run"
            values = [f"{name}={as_typed(value)}" for name, value in job.given.items()]
            print(f"{action:4}  {job.name:{width}} ", job.source.path.name, *values)
        return 0
    outcomes = run_batch(plan, out, args.jobs, args.force, args.scheduler).values()
    tally = Counter("up to date" if outcome.skipped else outcome.status for outcome in outcomes)
    print(f"{', '.join(f'{n} {status}' for status, n in tally.items())}. See {out / 'index.html'}")
    return 1 if tally["failed"] else 0
