"""One colour for each thing, the same on every page.

The hues are Okabe and Ito's and Paul Tol's, which stay distinct under colour blindness. Only their
mid-tones are used, so each reads on the light and on the dark theme.
"""

from rcp_core.conformal.scores import SCORES
from rcp_core.models.methods import METHODS

BLUE, ORANGE, GREEN, PINK = "#1F83C3", "#E69F00", "#009E73", "#CC79A7"
SKY, RED, GREY, YELLOW = "#56B4E9", "#D55E00", "#8593A3", "#CDBE2B"
TEAL, PLUM, OLIVE, INDIGO = "#44AA99", "#AA4499", "#999933", "#7A6FD0"
ROSE, BROWN, LIME, WINE = "#EE8899", "#A6761D", "#7DBB55", "#B03A5B"

CATEGORIES = (
    *(BLUE, ORANGE, GREEN, PINK, SKY, RED, YELLOW, INDIGO),
    *(BROWN, TEAL, PLUM, OLIVE, ROSE, LIME, WINE),
)
SET_SIZES = (PLUM, SKY, ORANGE, GREEN, WINE)  # empty, 1, 2, 3, more
# Viridis (van der Walt and Smith 2015), less its darkest end, which a dark page would swallow.
SHADES = (
    *("#482878", "#414487", "#375A8C", "#2D708E", "#25848E", "#1E988A"),
    *("#25AB82", "#40BD72", "#6CCD5A", "#9DD93B", "#D0E11C", "#FDE725"),
)
GUIDE = GREY
INK = "#0A0F14"

_SCORE_COLOURS = (ORANGE, GREEN, TEAL, PINK, OLIVE, BROWN, SKY, INDIGO, RED)
_METHOD_COLOURS = (
    *(GREY, BLUE, RED, INDIGO, BROWN, WINE, TEAL, PLUM),
    *(OLIVE, ROSE, LIME, YELLOW, SKY, ORANGE, GREEN),
)


def category(index: int) -> str:
    """Return the colour of the category at this position. The colours repeat."""
    return CATEGORIES[index % len(CATEGORIES)]


def shades(count: int) -> list[str]:
    """Return so many of the `SHADES`, evenly spread from the darkest to the brightest."""
    return [SHADES[round(at * (len(SHADES) - 1) / max(count - 1, 1))] for at in range(count)]


def ink_on(colour: str) -> str:
    """Return white or near-black, whichever reads better on this `#RRGGBB` colour."""
    red, green, blue = ((one / 255) ** 2.2 for one in bytes.fromhex(colour.removeprefix("#")))
    return INK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.19 else "#FFFFFF"


def of_score(name: str) -> str:
    """Return the colour of a score."""
    return _SCORE_COLOURS[list(SCORES).index(name) % len(_SCORE_COLOURS)]


def of_method(name: str) -> str:
    """Return the colour of a method."""
    return _METHOD_COLOURS[list(METHODS).index(name) % len(_METHOD_COLOURS)]


def faint(colour: str, opacity: float = 0.18) -> str:
    """Return a translucent form of a `#RRGGBB` colour."""
    red, green, blue = bytes.fromhex(colour.removeprefix("#"))
    return f"rgba({red},{green},{blue},{opacity})"
