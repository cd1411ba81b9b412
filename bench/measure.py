"""Timing of whole processes, for all benchmarks."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
BIN = HERE.parent / "bin"
CORES = sorted(os.sched_getaffinity(0))

Command = Sequence[str | Path]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def cost(command: Command, repeats: int = 1, prepare: Callable[[], object] = lambda: None) -> Cost:
    """Return the median time and the largest resident memory of a command, as GNU time sees it."""
    times, peak = [], 0.0
    with tempfile.NamedTemporaryFile("r") as report:
        for _ in range(repeats):
            prepare()
            start = time.perf_counter()
            timed = ["/usr/bin/time", "-f", "%M", "-o", report.name, *command]
            done = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
            times.append(time.perf_counter() - start)
            if done.returncode:
                raise SystemExit(f"{command} failed: {done.stderr}")
            peak = max(peak, int(Path(report.name).read_text()) / 1024)
    return Cost(sorted(times)[repeats // 2], peak)


def confined(cores: int) -> list[str]:
    """Return the prefix that confines a command to so many cores."""
    return ["taskset", "-c", ",".join(map(str, CORES[:cores]))]


def runexp(spec: Path, out: Path, *flags: str, repeats: int = 5, kernel: str = "", cores: int = len(CORES)) -> Cost:
    """Time runexp on a spec, each time into a new results folder."""
    command: Command = [*confined(cores), "env", f"RUNEXP_KERNEL={kernel}", BIN / "runexp", spec, "--quiet", "--out", out, *flags]
    return cost(command, repeats, lambda: shutil.rmtree(out, ignore_errors=True))


def library(*arguments: str | Path, cores: int = len(CORES)) -> float:
    """Return the least time that bin/library reports."""
    return min(float(subprocess.check_output([*confined(cores), BIN / "library", *arguments])) for _ in range(3))


def on_every_core(command: Callable[[int, int], Command], most: int = len(CORES)) -> list[list[float]]:
    """Run command(shard, shards) pinned to each core at once, and return the numbers that each prints."""
    cores = CORES[:most]
    # These two settings, which some machines have, slow a current NumPy down.
    env = {name: value for name, value in os.environ.items() if name not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    workers = [
        subprocess.Popen(["taskset", "-c", str(core), *command(i, len(cores))], stdout=subprocess.PIPE, cwd=HERE, env=env)
        for i, core in enumerate(cores)
    ]
    printed = [worker.communicate()[0] for worker in workers]
    if any(worker.returncode for worker in workers):
        raise SystemExit(f"{command(0, len(cores))} failed")
    return [[float(word) for word in text.split()] for text in printed]


def header(*names: str) -> None:
    print()
    row(*names)
    row(*("---" for _ in names))


def row(*cells: object) -> None:
    print("| " + " | ".join(f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells) + " |", flush=True)
