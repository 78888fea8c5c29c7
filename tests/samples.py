"""Small files of the kinds that users bring."""

import numpy as np
import pandas as pd
from scipy.special import softmax

AWKWARD = ["=1+1", "<b>x</b>", "![x](y)", "$x$"]


def tables(classes=("cat", "dog", "émeu"), count=90, ids=None):
    """Nodes, of which every tenth is unlabelled, and edges that mostly stay inside a class."""
    random, kinds = np.random.default_rng(0), np.arange(count) % len(classes)
    ids = np.array(ids or [f"n{number}" for number in range(count)])
    nodes = pd.DataFrame(
        {
            "id": ids,
            "weight": (kinds + random.normal(size=count)).round(2),
            "colour": random.choice(["red", "green"], count),
            "class": np.where(np.arange(count) % 10 == 9, "", np.array(classes)[kinds]),
        }
    )
    sources = np.arange(count).repeat(3)
    targets = (sources + random.choice([1, *len(classes) * np.arange(1, 5)], 3 * count)) % count
    return nodes, pd.DataFrame({"source": ids[sources], "target": ids[targets]})


def model_table(classes=("cat", "dog", "émeu"), count=300):
    """Every fifth row trained the model, and every tenth is unlabelled."""
    nodes, edges = tables(classes, count)
    logits = np.random.default_rng(1).normal(size=(count, len(classes)))
    logits[np.arange(count), np.arange(count) % len(classes)] += 1.5
    table = pd.DataFrame(softmax(logits, axis=1), columns=list(classes))
    trained = np.arange(count) % 5 == 0
    return table.assign(id=nodes["id"], label=nodes["class"], trained=trained), edges


def save(folder, **frames):
    """Each frame or text as `name.csv`. Returns the paths by name."""
    paths = {name: folder / f"{name}.csv" for name in frames}
    for name, frame in frames.items():
        text = frame if isinstance(frame, str) else frame.to_csv(index=False)
        paths[name].write_bytes(text.encode())
    return paths


def flags(paths):
    return [word for name, path in paths.items() for word in (f"--{name}", str(path))]
