"""What the explorer sends to the browser for its two searches: colours, paths and captions."""

import html
import math
from typing import TypeAlias

import numpy as np
from matplotlib.cm import ScalarMappable

from fringelab.core.result import Result
from fringelab.core.rounding import SAME_COST
from fringelab.search.best_first import astar
from fringelab.views import shading
from fringelab.views.canvas import LegendEntry, rgb
from fringelab.views.edited_map import EditedMap
from fringelab.views.layout import Layout, jump_legs
from fringelab.views.quick_search import QuickSearch
from fringelab.views.text import counters_text, outcome_text

Outcome: TypeAlias = QuickSearch | BaseException

# A node's code is its colour's index here. Code 0 leaves it uncoloured.
PALETTE = [rgb(colour) for colour in ("white", shading.FRONTIER_COLOUR, *shading.SHADE_COLOURS)]
FRONTIER_CODE, FIRST_SHADE = 1, 2


def pictures_of(
    outcomes: list[Outcome], chosen: EditedMap, layout: Layout, show: str
) -> tuple[list[dict[str, object]], list[LegendEntry]]:
    """What `templates/explorer.js` draws on each side, and the legend of their colours."""
    shadings = {
        side: shading.shading(outcome.traced, layout, show)
        for side, outcome in enumerate(outcomes)
        if isinstance(outcome, QuickSearch)
    }
    scale = shading.shared_scale(list(shadings.values()), show)
    least_cost = astar(chosen.space, chosen.source, chosen.target).cost
    source, target = layout.indices([chosen.source, chosen.target]).tolist()
    pictures = []
    for side, outcome in enumerate(outcomes):
        picture = {"source": source, "targets": [target], "indices": b"", "codes": b""}
        if isinstance(outcome, QuickSearch):
            picture |= _colours(shadings[side], scale)
            picture["path"] = layout.indices(outcome.result.path or []).tolist()
            picture["jumps"] = jump_legs(layout, outcome.traced).tolist()
            picture["caption"] = _caption(outcome, least_cost)
        else:
            error = html.escape(f"{type(outcome).__name__}: {outcome}")
            picture["caption"] = f'<span style="color: var(--jp-error-color1)">{error}</span>'
        pictures.append(picture)

    stops = ", ".join(f"rgb{colour}" for colour in PALETTE[FIRST_SHADE::33])
    meaning = f"{shading.MEANINGS[show]}, 1 to {scale.norm.vmax:,.0f}"
    legend = [
        LegendEntry("scale", f"linear-gradient(to right, {stops})", meaning),
        LegendEntry("patch", shading.FRONTIER_COLOUR, "frontier"),
    ]
    return pictures, legend


def _colours(shaded: shading.Shading, scale: ScalarMappable) -> dict[str, object]:
    shades = FIRST_SHADE + np.asarray(scale.norm(shaded.values)) * (shading.SHADES.N - 1)
    codes = np.append(shades, np.full(len(shaded.frontier), FRONTIER_CODE))
    return {
        "indices": np.append(shaded.indices, shaded.frontier).astype(np.uint32).tobytes(),
        "codes": codes.astype(np.uint8).tobytes(),
        "palette": PALETTE,
    }


def _caption(search: QuickSearch, least_cost: float) -> str:
    result = search.result
    outcome = f"<b>{outcome_text(result).capitalize()}</b>"
    if result.path:
        outcome += f", {_excess_text(result, least_cost)}"
    if result.status == "limit":
        outcome += ". To go on, raise <code>seconds</code> or <code>max_expansions</code>."
    lines = [
        outcome,
        counters_text(result, "expanded", "visited", "generated"),
        counters_text(result, "iterations", "stored"),
    ]
    if search.traced is not result:
        shown = search.traced.counters.expanded
        lines.append(f"<i>The colours show the first {shown:,} expansions.</i>")
    return "<br>".join(lines)


def _excess_text(result: Result, least_cost: float) -> str:
    if math.isclose(result.cost, least_cost, rel_tol=SAME_COST):
        return "the least"
    percent = 100 * (result.cost / least_cost - 1) if least_cost else math.inf
    digits = np.format_float_positional(percent, precision=3, fractional=False, trim="-")
    return f"{digits}% above the least"
