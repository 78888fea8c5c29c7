import random
from collections.abc import Collection

from tests.samples import AWKWARD, tables
from tests.waiting import until
from ui.options import CONTROLS, SLIDER_STEPS
from ui.sidebar import FOLDED

STEPS, SEED = 300, 0
PAGES = [
    "overview",
    "scores",
    "graph",
    "diagnose",
    "training",
    "tune",
    "compare",
    "learn",
    "data",
    "export",
]
KINDS = [
    "button",
    "button_group",
    "multiselect",
    "number_input",
    "radio",
    "select_slider",
    "selectbox",
    "slider",
    "text_input",
    "toggle",
]
DATASETS = ["cora", "digits", "synthetic", "own"]
# Bounds on the cost of a step, not on what is covered.
CHEAP = {"size": [100, 200], "epochs": [1, 25], "corrector_epochs": [1, 25], "runs": [1, 2]}
CHEAP |= {"repeats": [1, 2], "dataset": DATASETS, "width": [1, 16], "corrector_width": [1, 16]}
NAMES = [
    *(
        name
        for option in CONTROLS.values()
        if isinstance(option.allowed, Collection)
        for name in option.allowed
    ),
    *range(1, 8),
    *("tables", "file", "model"),
]


def move(widget, choose):
    if widget.type == "button":
        widget.click()
    elif widget.type == "toggle":
        widget.set_value(not widget.value)
    elif widget.type == "text_input":
        widget.set_value(choose(["", "35", "5", *AWKWARD]))
    elif widget.type in ("slider", "number_input") and widget.key not in CHEAP:
        widget.set_value(type(widget.value)(choose([widget.min, widget.max])))
    elif widget.type == "multiselect":
        widget.set_value([choose(choices(widget))])
    else:
        widget.set_value(choose(choices(widget)))


def choices(widget):
    if widget.key in CHEAP:
        return CHEAP[widget.key]
    known = [*SLIDER_STEPS.get(widget.key, ()), *NAMES, *widget.options]
    return [name for name in known if spelled(widget, name) in widget.options]


def spelled(widget, name):
    try:
        return str(widget.format_func(name))
    except (KeyError, TypeError, ValueError, OSError):
        return None


def training(app):
    return any("Training:" in bar.proto.text for bar in app.get("progress"))


def test_a_random_walk_over_all_pages_and_controls_raises_nothing(visit):
    walk, (nodes, edges) = random.Random(SEED), tables(AWKWARD, 60)
    app = visit("data", size="200", epochs="25", repeats="1", **{"corrector-epochs": "25"})
    app.upload("tables", nodes=nodes, edges=edges).press("Use this data")
    moved = set()
    for step in range(STEPS):
        app.session_state[f"fold-{walk.choice(list(FOLDED.values()))[0]}"] = True
        if step % 10 == 0:
            app.switch_page(f"ui/pages/{PAGES[step // 10 % len(PAGES)]}.py")
        else:
            where = app if step % 2 or not any(map(app.main.get, KINDS)) else app.main
            widgets = [one for kind in KINDS for one in where.get(kind) if not one.disabled]
            # The authors' preset trains for 5,000 epochs; test_pages.py presses it.
            widget = walk.choice([one for one in widgets if one.label != "Authors' preset"])
            move(widget, walk.choice)
            moved.add(widget.key or widget.label)
        app.run()
        # Like a person, it often moves on before the sidebar's training ends, and never waits for
        # Tune's hundred runs.
        if step % 5 == 0 and training(app):
            until(lambda: not training(app.run()))
        assert not app.exception, step
        assert "unexpectedly" not in app.text()
    assert len(moved) > 40
