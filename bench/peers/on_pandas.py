"""Print the seconds that pandas takes to read a table: python -m peers.on_pandas TABLE [MODEL].

With a model.json, scikit-learn also applies as many nets of its shape, and pandas writes the classes and mean scores.
"""

import json
import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

warnings.simplefilter("ignore")
table, nets = sys.argv[1], []
if len(sys.argv) > 2:
    few, model = pd.read_csv(table, nrows=1000), json.loads(Path(sys.argv[2]).read_text())
    net = make_pipeline(StandardScaler(), MLPClassifier(model["net"]["hidden"], max_iter=5)).fit(few.drop(columns="y"), few["y"])
    nets = [net[-1]] * (1 + len(model.get("others", [])))

start = time.perf_counter()
rows = pd.read_csv(table)
if nets:
    inputs = net[0].transform(rows.drop(columns="y"))
    scores = np.mean([member.predict_proba(inputs) for member in nets], axis=0)
    pd.DataFrame(scores.astype("f4")).assign(prediction=net.classes_[scores.argmax(1)]).to_csv(os.devnull, index=False)
print(time.perf_counter() - start)
