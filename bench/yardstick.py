"""Time the four workloads beside the peers: yardstick.py [WORKLOAD...].

A ratio is the fastest peer's training time alone, over runexp's whole process. A peer gets one
pinned process for each core, with an equal share of the runs.
"""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from cases import make_data, write_table
from measure import BIN, HERE, Command, header, library, on_every_core, row, runexp
from peers.workloads import WORKLOADS, load

TARGETS = {"tutorial": 13, "online": 12, "rprop": 5, "wide": 1.8}


def time_peer(workload: str, peer: str, folder: Path) -> tuple[float, float]:
    """Return a peer's training seconds and its mean test classification error."""
    files = [folder / name for name in ("train", "validation", "test")]
    if peer == "fann":
        subprocess.run(["cc", "-O2", "-o", folder / "fann", HERE / "peers/fann.c", "-lfloatfann", "-lm"], check=True)
        for path, (x, t) in zip(files, load(workload), strict=True):
            np.savetxt(path, np.hstack([x, t]), "%g", header=f"{len(x)} {x.shape[1]} 3", comments="")

    def command(shard: int, shards: int) -> Command:
        if peer == "fann":
            return [folder / "fann", workload, str(shard), str(shards), *files]
        return [sys.executable, "-m", "peers", workload, peer, str(shard), str(shards)]

    shares = np.array(on_every_core(command))
    return float(shares[:, 0].max()), float(np.average(shares[:, 3], weights=shares[:, 1]))


def our_error(out: Path) -> float:
    with (out / "runs.csv").open() as file:
        return float(np.mean([float(run["classification_error"]) for run in csv.DictReader(file)]))


def time_searches(folder: Path) -> None:
    """Time the tutorial's search, and one for a net on a made-up table."""
    write_table(folder / "table.csv", *make_data(3000, 23, 3))
    sweep = "{eta: {from: 0.0003, to: 0.03, log: true}, hidden: [[8], [24], [64], [32, 32]], weight_decay: [0, 0.01, 0.1]}"
    (folder / "table.yaml").write_text(f"data: table.csv\ntarget: y\nsearch: 300\nruns: 10\nsweep: {sweep}\n")
    header("search", "command, s", "library, s", "two cores against one")
    for name, spec in {"configs/search.yaml": HERE.parent / "configs/search.yaml", "3,000 rows": folder / "table.yaml"}.items():
        seconds = library(spec)
        row(name, runexp(spec, folder / "out").seconds, seconds, library(spec, cores=1) / seconds)


def main(workloads: list[str], folder: Path) -> None:
    out = folder / "out"
    has_avx2 = subprocess.run(["env", "RUNEXP_KERNEL=avx2", BIN / "runexp", "--version"], capture_output=True).returncode == 0
    header("workload", "runexp, s", "MB", "peers' training, s", "ratio", "target", "with AVX2", "test error: ours, peer's")
    for workload in workloads:
        peers = {peer: time_peer(workload, peer, folder) for peer in WORKLOADS[workload].peers}
        fastest, error = min(peers.values())
        spec = HERE / "workloads" / f"{workload}.yaml"
        ours = runexp(spec, out, repeats=7)
        narrow = fastest / runexp(spec, out, kernel="avx2").seconds if has_avx2 else ""
        times = ", ".join(f"{peer} {seconds:.3g}" for peer, (seconds, _) in peers.items())
        errors = f"{our_error(out):.3f}, {error:.3f}"
        row(workload, ours.seconds, round(ours.megabytes), times, fastest / ours.seconds, TARGETS[workload], narrow, errors)

    header("workload", "two cores against one")
    for workload in workloads:
        spec = HERE / "workloads" / f"{workload}.yaml"
        row(workload, runexp(spec, out, cores=1).seconds / runexp(spec, out, cores=2).seconds)

    header("job", "s", "MB")
    for name, cost in {
        "configs/eta-sweep.yaml": runexp(HERE.parent / "configs/eta-sweep.yaml", out),
        "tutorial with ten times the runs": runexp(HERE / "workloads/tutorial.yaml", out, "--set", "runs=50000", repeats=1),
    }.items():
        row(name, cost.seconds, round(cost.megabytes))
    time_searches(folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1:] or list(WORKLOADS), Path(scratch))
