"""Time all that is not training: loading, predicting, reporting, resuming and merging: files.py [JOB...]."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from cases import make_data, write_table
from measure import BIN, HERE, Cost, cost, header, library, on_every_core, row, runexp

RUNEXP = BIN / "runexp"


def show(job: str, ours: Cost, peer: float | None = None) -> None:
    row(job, ours.seconds, round(ours.megabytes), peer or "", peer / ours.seconds if peer else "")


def pandas(*arguments: str | Path) -> float:
    return min(on_every_core(lambda *_: [sys.executable, "-m", "peers.on_pandas", *arguments], 1)[0][0] for _ in range(3))


def tables(folder: Path, rows: int) -> None:
    data, spec, out = folder / "table.csv", folder / "table.yaml", folder / "table"
    write_table(data, *make_data(rows, 19, 3))
    spec.write_text("data: table.csv\ntarget: y\nhidden: [64]\nmax_epochs: 1\ntraces: 0\n")
    show(f"load {rows:,} rows of 20 columns", cost([RUNEXP, spec, "--dry-run", "--quiet", "--out", out], 3), pandas(data))
    show("load them, and train 30 runs for an epoch", runexp(spec, out, repeats=1))
    show("predict them", cost([RUNEXP, "predict", out / "model.json", data], 3), pandas(data, out / "model.json"))


def ensemble(folder: Path, rows: int) -> None:
    data, spec, out = folder / "table.csv", folder / "ensemble.yaml", folder / "ensemble"
    write_table(data, *make_data(rows, 27, 4))
    spec.write_text("data: table.csv\ntarget: y\nhidden: [64, 64, 64]\nmembers: 7\nbins: 12\nruns: 1\nmax_epochs: 1\n")
    runexp(spec, out, repeats=1)
    model = out / "model.json"
    show(f"predict {rows:,} rows of 28 columns with 7 members", cost([RUNEXP, "predict", model, data], 3), pandas(data, model))
    row("the same through the library, on one core", library(model, str(rows)), "", "", "")


def records(folder: Path, name: str, *settings: str) -> None:
    spec, out = HERE / "workloads/tutorial.yaml", folder / "records"
    flags = [word for setting in settings for word in ("--set", setting)]
    show(f"train {name}", runexp(spec, out, *flags, repeats=1))
    show("start again, with all of them finished", cost([RUNEXP, spec, "--quiet", "--out", out, *flags], 3))
    show("draw their reports again", cost([RUNEXP, "report", out], 3))
    shards = [Path(tempfile.mkdtemp(dir=folder)) for _ in range(4)]
    for i, shard in enumerate(shards):
        subprocess.run([RUNEXP, spec, "--quiet", "--shard", f"{i}/4", "--out", shard, *flags], check=True)
    show(
        "merge them from four shards",
        cost([RUNEXP, "merge", spec, *shards, "--quiet", "--out", out, *flags], 3, lambda: shutil.rmtree(out)),
    )


JOBS: dict[str, Callable[[Path], None]] = {
    "table": lambda folder: tables(folder, 100_000),
    "large-table": lambda folder: tables(folder, 1_000_000),
    "ensemble": lambda folder: ensemble(folder, 3000),
    "large-ensemble": lambda folder: ensemble(folder, 300_000),
    "designs": lambda folder: records(folder, "1000 designs of 30 runs", "runs=30", "sweep.eta={from: 0.1, to: 1, steps: 1000}"),
    "runs": lambda folder: records(folder, "a million runs", "runs=250000"),
}

if __name__ == "__main__":
    header("job", "s", "MB", "pandas and scikit-learn, s", "ratio")
    with tempfile.TemporaryDirectory() as scratch:
        for job in sys.argv[1:] or JOBS:
            JOBS[job](Path(scratch))
