"""Training jobs of many shapes, on made-up data. None is one of the four workloads."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from peers.workloads import Array


class Design(NamedTuple):
    hidden: tuple[int, ...]
    epochs: int


class Case(NamedTuple):
    optimizer: str
    activation: str
    inputs: int
    classes: int  # 1 is regression
    rows: int
    batch: int  # 0 is all rows
    runs: int  # of each design
    designs: tuple[Design, ...]
    split: str = "redrawn"  # or fixed, folds, groups or time
    traces: int = 0
    members: int = 1  # more than one also turns the rest of RECIPE on
    metrics: tuple[str, ...] = ()
    # The mean number of training and of validation rows, where only runexp can tell.
    drawn: tuple[int, int] | None = None

    def layers(self, design: Design) -> tuple[int, ...]:
        return (self.inputs, *design.hidden, self.classes)

    def sizes(self) -> tuple[int, int]:
        """Return the number of training and of validation rows."""
        if self.drawn:
            return self.drawn
        kept = self.rows * (0.9 / 0.85 if self.split == "folds" else 1)
        return round(kept * 0.7), round(kept * 0.15)

    def operations(self) -> float:
        """Count the floating-point operations of the matrix products, which no method can do without."""
        training, validation = self.sizes()
        total = 0.0
        for design in self.designs:
            layers = self.layers(design)
            products = [(m + 1) * n for m, n in zip(layers, layers[1:], strict=False)]
            each = POPULATION * sum(products) if self.optimizer in ("pso", "ga") else 3 * sum(products) - products[0]
            total += 2 * self.runs * self.members * design.epochs * (training * each + validation * sum(products))
        return total

    def describe(self) -> str:
        first = self.designs[0]
        net = "-".join(map(str, self.layers(first)))
        if len(self.designs) > 1:
            net += f" and {len(self.designs) - 1} more designs"
        batch = f", batch {self.batch}" if self.batch else ""
        extra = SPLITS[self.split][0] + ", traced" * bool(self.traces) + ", every metric" * bool(self.metrics)
        extra += f", {self.members} members" * (self.members > 1)
        return f"{self.optimizer}{batch}, {self.activation} {net}, {self.rows:,} rows, {self.runs} × {first.epochs} epochs{extra}"


POPULATION = 32
# Each kind of split has its words and its line in a spec.
SPLITS = {
    "redrawn": ("", ""),
    "fixed": (", fixed split", ""),
    "folds": (", 10 folds", "folds: 10"),
    "groups": (", in groups", "group: id"),
    "time": (", in time", "time: rows"),
}
# The peers train as many plain nets, and so do less than this asks for.
RECIPE = ("gates: true", "schedule: linear", "rates: scaled", "weight_decay: 0.05", "averaging: 2", "watch: loss")
OF_CLASSES = ("auc", "average_precision", "log_loss", "balanced_error", "classification_error")
OF_QUANTITIES = ("rmse", "mae", "r2")


def one(epochs: int, *hidden: int) -> tuple[Design, ...]:
    return (Design(hidden, epochs),)


CASES = (
    Case("sgd", "tanh", 6, 3, 50, 1, 1000, one(500, 5)),
    Case("sgd", "sigmoid", 13, 1, 500, 1, 30, one(400, 33)),
    Case("sgd", "relu", 9, 4, 2000, 1, 1, one(500, 11)),
    Case("sgd", "relu", 40, 5, 1000, 1, 3, one(30, 129, 65)),
    Case("sgd", "softsign", 17, 6, 3000, 10, 17, one(100, 21, 9), "folds"),
    Case("adam", "relu", 1, 1, 200, 32, 1000, one(300, 1)),
    Case("adam", "relu", 8, 2, 800, 32, 30, one(500, 16), "folds"),
    Case("adam", "relu", 8, 2, 800, 32, 30, one(500, 16), "redrawn", 30),
    Case("adam", "tanh", 30, 2, 600, 32, 17, one(200, 63, 65)),
    Case("adam", "relu", 900, 2, 500, 32, 30, one(100)),
    Case("adam", "relu", 100, 10, 5000, 128, 3, one(3, 1024, 511), "fixed"),
    Case("adam", "sigmoid", 50, 7, 20000, 200, 1, one(10, 300, 100)),
    Case("adam", "relu", 20, 2, 1_000_000, 256, 3, one(3, 32)),
    Case("adam", "relu", 20, 2, 100_000, 32, 30, one(5, 16)),
    Case("adam", "relu", 12, 3, 1000, 32, 3, tuple(Design(h, 200) for h in [(3,), (10,), (25,), (70,), (9, 9), (40, 20)])),
    Case("adam", "tanh", 7, 3, 400, 16, 5, tuple(Design((12,), e) for e in [5000, 10, 20, 40, 60, 80, 100, 300])),
    Case("rprop", "softsign", 9, 2, 700, 0, 1000, one(100, 4, 2), "fixed"),
    Case("rprop", "sigmoid", 35, 1, 10_000, 0, 3, one(100, 47)),
    Case("rprop", "relu", 82, 19, 700, 0, 30, one(200), "folds"),
    Case("pso", "tanh", 5, 3, 200, 0, 30, one(300, 9)),
    Case("ga", "relu", 13, 1, 500, 0, 17, one(200, 10, 5)),
    Case("adam", "relu", 150, 3, 1500, 64, 3, one(48, 64, 64, 64), members=5),
    Case("adam", "relu", 37, 1, 60_000, 64, 1, one(6, 64, 64, 64), members=5),
    Case("adam", "relu", 11, 1, 2500, 32, 30, one(200, 12), "groups"),
    Case("adam", "relu", 14, 1, 6000, 32, 30, one(100, 24), "time"),
    Case("adam", "relu", 15, 4, 9000, 32, 30, one(30, 20), metrics=OF_CLASSES),
    Case("adam", "relu", 15, 1, 9000, 32, 30, one(30, 20), metrics=OF_QUANTITIES),
    Case("adam", "relu", 60, 6, 8000, 160, 1, one(40, 400, 200), "fixed"),
)


def make_data(rows: int, inputs: int, classes: int) -> tuple[Array, Array]:
    """Return inputs, and noisy targets from a random net: class numbers, or values if there is one class."""
    random = np.random.default_rng(1)
    x = random.normal(size=(rows, inputs)).round(4)
    y = np.tanh(x @ random.normal(size=(inputs, 8)) / inputs**0.5) @ random.normal(size=(8, classes))
    y += random.normal(size=y.shape) * y.std(0)
    return x, y[:, 0].round(4) if classes == 1 else (y / y.std(0)).argmax(1)


def write_table(path: Path, x: Array, y: Array, grouped: bool = False) -> None:
    table = pd.DataFrame(x, columns=[f"x{i}" for i in range(x.shape[1])])
    if grouped:  # of unequal sizes, with twenty rows on average
        table["id"] = np.char.add("g", np.cumsum(np.random.default_rng(2).random(len(x)) < 0.05).astype(str))
    table.assign(y=y if y.dtype.kind == "f" else np.char.add("c", y.astype(str))).to_csv(path, index=False)


def write_spec(case: Case, folder: Path) -> Path:
    """Write a case's data and spec. The patience never ends a run, but asks for the validation error after each epoch."""
    x, y = make_data(case.rows, case.inputs, case.classes)
    lines = [f"optimizer: {case.optimizer}", f"runs: {case.runs}", f"traces: {case.traces}", "target: y", "patience: 1000000"]
    if case.split == "fixed":
        parts = np.split(np.arange(case.rows), np.cumsum(case.sizes()))
        for key, rows in zip(("data", "validation_data", "test_data"), parts, strict=True):
            write_table(folder / f"{key}.csv", x[rows], y[rows])
            lines.append(f"{key}: {key}.csv")
    else:
        write_table(folder / "data.csv", x, y, grouped=case.split == "groups")
        lines += ["data: data.csv", SPLITS[case.split][1]]
    lines += [f"members: {case.members}", *RECIPE] * (case.members > 1)
    lines += [f"metric: [{', '.join(case.metrics)}]"] * bool(case.metrics)
    lines += [f"activation: {case.activation}"] * bool(case.designs[0].hidden)
    lines += [f"population: {POPULATION}"] if case.optimizer in ("pso", "ga") else ["eta: 0.001", f"batch: {case.batch or 'all'}"]
    lines += ["designs:"] + [f"  d{i}: {{hidden: {list(d.hidden)}, max_epochs: {d.epochs}}}" for i, d in enumerate(case.designs)]
    spec = folder / "case.yaml"
    spec.write_text("\n".join(lines) + "\n")
    return spec
