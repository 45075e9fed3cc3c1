"""Runs every timing benchmark, and prints the table in docs/reference/performance.md.

A benchmark is a module that calls `row` for each result, and prints nothing else to standard output.
"""

import subprocess
import sys

BENCHMARKS = ("speed", "ways_in", "desk", "inbox_rules", "widget", "help", "catalogue", "imports", "sync", "outbox")


def row(way_in, job, usual, tenfold=""):
    """The job names its usual size, and the results carry their units."""
    print(f"| {way_in} | {job} | {usual} | {tenfold} |", flush=True)


def main():
    row("Way in", "Job", "At the usual size", "At ten times it")
    print("|---|---|---|---|", flush=True)
    failed = [name for name in BENCHMARKS if subprocess.call([sys.executable, "-m", f"tests.benchmarks.{name}"])]
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
