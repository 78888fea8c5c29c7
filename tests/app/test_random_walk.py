import random
import re
from collections.abc import Collection

from tests.samples import AWKWARD, tables
from ui.shell.menu import PAGE_ENTRIES
from ui.shell.options import CONTROLS, MAIN, SLIDER_STEPS
from ui.shell.sidebar import FOLDED

STEPS, SEED = 300, 0
PAGES = [place.name for place in PAGE_ENTRIES]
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
LENGTHS, LONGEST = ("epochs", "corrector_epochs", "patience"), 12
CHEAP = {"size": [100, 200], "runs": [1, 2], **{field: [1, LONGEST] for field in LENGTHS}}
CHEAP |= {"repeats": [1, 2], "dataset": DATASETS, "width": [1, 16], "corrector_width": [1, 16]}
CHEAP |= {"device": ["auto", "cpu"]}  # without a GPU, every step after "cuda" would show one error
NAMES = [
    *(
        name
        for option in CONTROLS.values()
        if isinstance(option.allowed, Collection)
        for name in option.allowed
    ),
    *range(1, 9),
    *("tables", "file", "model"),
]


def name_of(widget):
    return (widget.key or widget.label).rstrip()


def move(widget, choose):
    if widget.type == "button":
        widget.click()
    elif widget.type == "toggle":
        widget.set_value(not widget.value)
    elif widget.type == "text_input":
        widget.set_value(choose(["", "35", "5", *AWKWARD]))
    elif widget.type in ("slider", "number_input") and name_of(widget) not in CHEAP:
        widget.set_value(type(widget.value)(choose([widget.min, widget.max])))
    elif widget.type == "multiselect":
        widget.set_value([choose(choices(widget))])
    else:
        widget.set_value(choose(choices(widget)))


def choices(widget):
    if name_of(widget) in CHEAP:
        return CHEAP[name_of(widget)]
    numbers = [float(text) for text in widget.options if re.fullmatch(r"[\d.]+", text)]
    known = [*SLIDER_STEPS.get(name_of(widget), numbers), *NAMES, *widget.options, widget.value]
    return [name for name in known if spelled(widget, name) in widget.options]


def spelled(widget, name):
    try:
        return str(widget.format_func(name))
    except (KeyError, TypeError, ValueError, OSError):
        return None


def cut_epochs(app):
    """The presets' buttons raise them again. Whether any was cut."""
    many = [field for field in LENGTHS if app.controls[field] > LONGEST]
    app.set(**dict.fromkeys(many, LONGEST))
    return bool(many)


def test_a_random_walk_over_all_pages_and_controls_raises_nothing(visit, short_grid):
    walk, (nodes, edges) = random.Random(SEED), tables(AWKWARD, 60)
    short = {field.replace("_", "-"): str(LONGEST) for field in LENGTHS}
    app = visit("data", size="200", repeats="1", **short)
    app.upload("tables", nodes=nodes, edges=edges).press("Explore it")
    moved = set()
    for step in range(STEPS):
        app.session_state[f"fold-{walk.choice(list(FOLDED.values()))[0]}"] = True
        if step % 10 == 0:
            lap, page = divmod(step // 10, len(PAGES))
            app.set(dataset=DATASETS[(page - lap - 1) % len(DATASETS)])
            app.switch_page(PAGES[page])
        else:
            where = app if step % 2 or not any(map(app.main.get, KINDS)) else app.main
            widget = walk.choice(
                [one for kind in KINDS for one in where.get(kind) if not one.disabled]
            )
            move(widget, walk.choice)
            moved.add(name_of(widget))
        if step % 25 == 5 and app.sliders:
            field = walk.choice(sorted(app.sliders))
            app.set(**{field: walk.choice(app.sliders[field]["steps"])} if field in MAIN else {})
        assert not app.run().exception, step
        # Each step ends at rest. If not, the next would choose among widgets that depend on the
        # machine's speed, and the seed would not fix the walk.
        if cut_epochs(app) or app.get("progress"):
            print(step, app.link)  # shown if it fails
            app.settle()
        assert "unexpectedly" not in app.text()
    assert len(moved) > 40
