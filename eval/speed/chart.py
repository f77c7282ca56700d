"""The chart on the performance page."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

_OURS, _OTHERS = "#1f6f8b", "#b8c2c9"


def draw_chart(path: Path, panels: dict[str, dict[str, float]]) -> None:
    """Draw a panel of bars for each title. Longer is better."""
    figure = Figure(figsize=(3.9 * len(panels), 2.4), layout="constrained")
    all_axes = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, values) in zip(all_axes, panels.items(), strict=True):
        colours = [_OURS if name.startswith("senseir") else _OTHERS for name in values]
        bars = axes.barh(list(values), list(values.values()), color=colours)
        axes.bar_label(bars, fmt="{:,.0f}", padding=3)
        axes.set_title(title, loc="left", fontsize=11)
        axes.set(xticks=[], xlim=(0, 1.25 * max(values.values())))
        axes.tick_params(length=0)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
        axes.invert_yaxis()
    path.parent.mkdir(exist_ok=True)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "senseir"}):
        figure.savefig(path, metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
