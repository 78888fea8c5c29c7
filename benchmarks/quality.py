"""What the speed costs: our base model beside the usual PyG script, with its input dropout."""

import dataclasses

import numpy as np
import torch

from benchmarks.peers import PygGcn, pyg_data
from rcp_core import Graph, Run, Settings, load_graph
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.settings import over_seeds
from rcp_core.training.runs import train_all

RUNS = 5


def usual_script(graph: Graph, like: Run) -> Run:
    """The same split, and the same rule for stopping."""
    settings = like.settings
    torch.manual_seed(settings.seed)
    model, lowest, chosen = PygGcn(pyg_data(graph, settings.seed), best=False), np.inf, 0
    for epoch in range(settings.epochs):
        loss, logits = model.epoch()
        if loss < lowest:
            lowest, chosen, best = loss, epoch, logits
        if epoch - chosen >= settings.patience:
            break
    return dataclasses.replace(like, logits=best.numpy())


def main() -> None:
    for name in ("cora", "cora-ml"):
        graph = load_graph(name)
        runs = train_all(graph, over_seeds(Settings(method="base"), RUNS))
        ours = Evaluation(graph, runs, Rule())
        theirs = Evaluation(graph, [usual_script(graph, run) for run in runs], Rule())
        for who, evaluation in (("ours", ours), ("PyG", theirs)):
            summary = evaluation.summary(0.1)
            print(
                f"  {name}, {who}: accuracy {summary['accuracy']:.3f}, size {summary['size']:.3f}"
            )
        print(f"    our size less PyG's: {ours.size_difference(theirs, 0.1).describe()}")
