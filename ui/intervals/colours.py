"""What the nodes' colours mean when a number is predicted."""

import itertools

import numpy as np

from rcp_core.conformal.threshold import ALPHAS
from rcp_core.evaluation.reports import palette
from rcp_core.predict.interval_prediction import IntervalPrediction
from rcp_core.view.colours import MUTED, Colouring, by_part
from ui.live.blocks import Dots

COLOURINGS = {
    "size": "Width",
    "prediction": "Prediction",
    "covered": "Missed",
    "label": "True value",
    "part": "Role",
}
SHADES_OF_VALUES = 7


def dots(colours: Colouring, alpha: float) -> Dots:
    """Return the canvas's block for these colours."""
    everyone = np.ones(len(colours.codes), bool)
    return Dots(alpha, colours.codes, everyone, colours.legend(everyone), "", kind="intervals")


def colouring(by: str, shown: IntervalPrediction, alpha: float) -> Colouring:
    """Colour the nodes in one of the `COLOURINGS`."""
    if by == "part":
        return by_part(shown.parts)
    if by == "covered":
        return _by_miss(shown, alpha)
    if by == "size":
        return shaded(shown.sizes(alpha), _width_cuts(shown))
    numbers = shown.graph.targets if by == "label" else shown.estimates.prediction
    shares = np.arange(1, SHADES_OF_VALUES) / SHADES_OF_VALUES
    return shaded(numbers, _rounded(np.nanquantile(shown.graph.targets, shares)))


def shaded(numbers: np.ndarray, cuts: np.ndarray) -> Colouring:
    """Give the numbers between each two cuts a shade, from dark for the lowest to bright."""
    texts = [f"{cut + 0.0:,.12g}" for cut in cuts]
    between = [f"{low} to {high}" for low, high in itertools.pairwise(texts)]
    names = [f"Under {texts[0]}", *between, f"{texts[-1]} or more"] if texts else ["All alike"]
    entries = [
        (name, hue, "dot") for name, hue in zip(names, palette.shades(len(names)), strict=True)
    ]
    entries += [("Infinite", palette.RED, "dot"), ("Unknown", MUTED, "dot")]
    codes = np.searchsorted(cuts, numbers, side="right")
    codes = np.select([np.isinf(numbers), np.isnan(numbers)], [len(names), len(names) + 1], codes)
    return Colouring(codes, entries, is_by_size=True)


def _width_cuts(shown: IntervalPrediction) -> np.ndarray:
    """The same cuts serve every α, so that the picture brightens as the intervals grow."""
    widths = np.concatenate([shown.sizes(alpha) for alpha in ALPHAS[1:30:7]])
    if not len(widths := widths[np.isfinite(widths) & (widths > 0)]):
        return widths
    narrow, wide = np.quantile(widths, (0.02, 0.97))
    return _rounded(np.geomspace(narrow, wide, len(palette.SHADES) - 1))


def _rounded(cuts: np.ndarray) -> np.ndarray:
    """Round the cuts to as few digits as keep them about as far apart as they are."""
    if not len(gaps := np.diff(cuts := np.unique(cuts))):
        return cuts
    step = 10.0 ** np.floor(np.log10(gaps.min()))
    return np.unique((cuts / step).round() * step)


def _by_miss(shown: IntervalPrediction, alpha: float) -> Colouring:
    (low, high), values = shown.intervals(alpha), shown.graph.targets
    entries = [
        ("Not a test node", palette.faint(palette.GREY, 0.25), "dot"),
        ("The interval holds the true value", palette.SKY, "dot"),
        ("Missed: the true value is lower", palette.WINE, "cross"),
        ("Missed: the true value is higher", palette.ORANGE, "plus"),
    ]
    return Colouring(shown.is_test * (1 + (values < low) + 2 * (values > high)), entries)
