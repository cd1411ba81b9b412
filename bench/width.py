"""Time training on many shapes, through the command and the library: width.py [--alone] [CASE...].

The library's time leaves out loading and the result files, as the peers' times do. Like the command's,
it includes the model for use, which the peers do not train.
With --alone, no peer runs.
"""

import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import CASES, Case, write_spec
from measure import BIN, CORES, HERE, confined, header, library, on_every_core, row, runexp


def peak_flops() -> float:
    """Return the rate of a matrix product that stays in one core's first-level cache, times the cores."""
    command = ["go", "test", "-run", "^$", "-bench", "Peak", "./internal/kernel"]
    printed = subprocess.run(command, cwd=HERE.parent, check=True, capture_output=True, text=True).stdout
    return max(map(float, re.findall(r"([\d.]+) GFLOP/s", printed))) * 1e9 * len(CORES)


def peers_of(case: Case) -> list[str]:
    """Leave scikit-learn out where it takes longest to time, and is far too slow to be the best."""
    return ["jax", "numba"] if case.batch == 1 else ["jax"] + ["sklearn"] * (case.optimizer not in ("pso", "ga"))


def with_drawn_sizes(case: Case, spec: Path) -> Case:
    """Ask runexp how many rows the sets get, where groups or time decide that."""
    if case.split not in ("groups", "time"):
        return case
    printed = subprocess.check_output([BIN / "runexp", "splits", spec], text=True)
    return case._replace(drawn=(printed.count(",training") // case.runs, printed.count(",validation") // case.runs))


def time_peer(index: int, case: Case, peer: str) -> float:
    """Return a peer's time if its nets were dealt out evenly to the cores. A single one gets them all."""
    runs = case.runs * case.members
    command = [sys.executable, "-m", "peers.general", *map(str, (index, peer, math.ceil(runs / len(CORES)), *case.sizes()))]
    seconds = sum(on_every_core(lambda *_: command, runs)[0])
    if runs > 1:
        designs = len(case.designs)
        return seconds * math.ceil(runs * designs / len(CORES)) / designs / math.ceil(runs / len(CORES))
    return min(seconds, sum(on_every_core(lambda *_: [*confined(len(CORES)), *command], 1)[0]))


def main(indices: list[int], alone: bool) -> None:
    peak = peak_flops()
    print(f"\nPeak: {peak / 1e9:.0f} GFLOP/s on {len(CORES)} cores.")
    header("", "case", "command, s", "MB", "library, s", "of peak", "cores' gain", "best peer", "its share of peak", "ratio")
    for index in indices:
        case = CASES[index]
        with tempfile.TemporaryDirectory() as folder:
            spec = write_spec(case, Path(folder))
            case = with_drawn_sizes(case, spec)
            command, seconds, single = runexp(spec, Path(folder, "out"), repeats=3), library(spec), library(spec, cores=1)
        ratios = {peer: time_peer(index, case, peer) / command.seconds for peer in ([] if alone else peers_of(case))}
        best = min(ratios, key=lambda peer: ratios[peer], default="")
        share = f"{case.operations() / seconds / peak:.0%}"
        ours = (command.seconds, round(command.megabytes), seconds, share, single / seconds)
        peer = (best, f"{case.operations() / ratios[best] / command.seconds / peak:.0%}", ratios[best]) if best else ("", "", "")
        row(index, case.describe(), *ours, *peer)


if __name__ == "__main__":
    main([int(word) for word in sys.argv[1:] if word != "--alone"] or list(range(len(CASES))), "--alone" in sys.argv)
