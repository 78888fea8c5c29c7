"""Where conformal training helps: thr sets at α = 0.05, with differences paired over 10 runs."""

from rcp_core import Graph, Settings, load_graph
from rcp_core.conformal.intervals import Interval, over_runs
from rcp_core.conformal.rule import Rule
from rcp_core.evaluation.goal_evaluation import GoalEvaluation
from rcp_core.evaluation.measuring import Evaluation
from rcp_core.models.settings import over_seeds
from rcp_core.training.runs import train_all

RUNS, ALPHA = 10, 0.05
# A layout, and how its model differs from the preset's linear one.
MODELS = (
    ("strays", {}),
    ("strays", {"seed": 1000}),
    ("strays", {"layers": 2}),
    ("strays", {"listening": 3}),
    ("strays", {"per_class": 10, "train_share": 0.8}),  # about 170 labels, not 1,125
    ("uneven", {}),
    ("even", {}),
)
KNOBS = (("uneven", "tau", 10), ("uneven", "kappa", 3))


def measured(graph: Graph, settings: Settings) -> Evaluation:
    return Evaluation(graph, train_all(graph, over_seeds(settings, RUNS)), Rule(score="thr"))


def spelled(change: Interval) -> str:
    return f"{change.mean:+.3f} ({change.low:+.3f}, {change.high:+.3f})"


def contrast(title: str, before: Evaluation, after: Evaluation) -> None:
    old, new = before.summary(ALPHA), after.summary(ALPHA)
    accuracy = over_runs([a - b for a, b in zip(after.accuracies, before.accuracies, strict=True)])
    print(
        f"  {title}: size {old['size']:.3f} to {new['size']:.3f}, "
        f"{spelled(after.size_difference(before, ALPHA))}; accuracy {spelled(accuracy)}; "
        f"coverage {old['coverage']:.3f} and {new['coverage']:.3f}",
        flush=True,
    )


def on_the_plane() -> None:
    for layout, changes in MODELS:
        graph = load_graph("plane", layout=layout)
        sides = (Settings.preset("plane", lambda_=weight, **changes) for weight in (0, 10))
        contrast(f"{layout} {changes}, λ from 0 to 10", *(measured(graph, one) for one in sides))
    for layout, field, value in KNOBS:
        graph = load_graph("plane", layout=layout)
        sides = (Settings.preset("plane", lambda_=10, **one) for one in ({}, {field: value}))
        contrast(f"{layout}, {field} to {value}", *(measured(graph, one) for one in sides))


def on_cora() -> None:
    graph, aimed = load_graph("cora"), {"method": "conftr", "train_alpha": ALPHA}
    sides = (Settings(lambda_=weight, corrector_epochs=60, **aimed) for weight in (0, 10))
    contrast("cora, conftr, λ from 0 to 10", *(measured(graph, one) for one in sides))
    sides = (Settings(method="base", train_share=share) for share in (0.05, 0.2))
    contrast("cora, base, train share from 5% to 20%", *(measured(graph, one) for one in sides))


def with_goals() -> None:
    for name, goal in (
        *((one, "confusion") for one in ("cora", "cora-ml", "dblp")),
        ("cora", "class"),
    ):
        graph = load_graph(name)
        aimed = Settings(method="rcp-thr", train_alpha=ALPHA, goal=goal, lambda_=10)
        goal_result = GoalEvaluation(
            measured(graph, aimed), measured(graph, Settings(method="base"))
        )
        for method, side in goal_result.sides.items():
            figures = side.summary(ALPHA)
            print(
                f"  {name}, {goal}, {method}: {goal_result.values(side, ALPHA).mean():.3f}, "
                f"{spelled(goal_result.change(side, ALPHA))}; size {figures['size']:.3f}, "
                f"{spelled(side.size_difference(goal_result.base, ALPHA))}; coverage "
                f"{figures['coverage']:.3f}",
                flush=True,
            )


def main() -> None:
    on_the_plane()
    on_cora()
    with_goals()
