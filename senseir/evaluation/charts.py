"""The report's charts, as inline SVG."""

import math
from collections.abc import Mapping, Sequence
from html import escape

_LEFT, _TOP, _BOTTOM = 70, 14, 48
_DASHES = ("none", "7 4", "none", "2 3", "10 3 2 3")  # so that colour is not the only difference
_COLOURS = 6  # the style sheet's classes run0 to run5


def recall_precision(curves: Mapping[str, Sequence[float]]) -> str:
    """Draw each run's precision at the eleven recall levels, with a legend."""
    width, height = 520, 260
    top = _round_up(max(max(curve) for curve in curves.values()))
    lines = round(top / 10 ** math.floor(math.log10(top) + 1e-9))
    lines = lines if lines > 2 else 10  # so that the ticks are round numbers
    parts = _axis(
        width,
        height,
        [(top * step / lines, 1 - step / lines) for step in range(lines + 1)],
        "Interpolated precision",
    )
    parts += [_text(width * step / 5, height + 20, f"{step / 5:g}") for step in range(6)]
    parts.append(_text(width / 2, height + 42, "Recall"))
    legend = []
    for number, (name, curve) in enumerate(curves.items()):
        style = f'class="curve run{number % _COLOURS}" stroke-dasharray="{_DASHES[number % len(_DASHES)]}"'
        points = (
            f"{width * step / 10:.1f},{height * (1 - value / top):.1f}" for step, value in enumerate(curve)
        )
        parts.append(
            f'<polyline {style} points="{" ".join(points)}"><title>{escape(name)}</title></polyline>'
        )
        swatch = f'<svg width="32" height="10" aria-hidden="true"><path {style} d="M0 5H32"/></svg>'
        legend.append(f"<li>{swatch} {escape(name)}</li>")
    chart = _svg(width, height, "Recall-precision curves", parts)
    return f'<div class="curves">{chart}<ul class="legend">{"".join(legend)}</ul></div>'


def gains_and_losses(changes: Mapping[str, float], measure: str, row_ids: Mapping[str, str]) -> str:
    """Draw a bar for each topic, from the largest gain to the largest loss. Each links to its topic's row."""
    width, height = 520, 160
    reach = _round_up(max(map(abs, changes.values())))
    parts = _axis(
        width, height, [(reach * step / 2, (2 - step) / 4) for step in range(-2, 3)], f"Change in {measure}"
    )
    step = min(width / len(changes), 40)
    for place, (topic, change) in enumerate(sorted(changes.items(), key=lambda item: -item[1])):
        if change:
            size = abs(change) / reach * height / 2
            parts.append(
                f'<a href="#{row_ids[topic]}" tabindex="-1"><rect class="{"gain" if change > 0 else "loss"}" '
                f'x="{place * step:.2f}" y="{height / 2 - size * (change > 0):.2f}" '
                f'width="{step - (step > 4):.2f}" height="{size:.2f}">'
                f"<title>{escape(topic)}: {change:+.4f}</title></rect></a>"
            )
    parts.append(_text(width / 2, height + 22, "Topics, from the largest gain to the largest loss"))
    return _svg(width, height, f"Change in {measure} for each topic", parts)


def _round_up(value: float) -> float:
    """Return the end of an axis that holds this value."""
    power = 10.0 ** math.floor(math.log10(value)) if value > 0 else 1.0
    return next(
        power * factor for factor in (1, 2, 3, 4, 5, 6, 7, 8, 10) if power * factor >= value * (1 - 1e-9)
    )


def _axis(width: int, height: int, ticks: list[tuple[float, float]], label: str) -> list[str]:
    """`ticks` are values, each with its distance from the top as a share of the height."""
    parts = [f'<text transform="translate(-54 {height / 2}) rotate(-90)">{escape(label)}</text>']
    for value, share in ticks:
        parts.append(f'<path class="grid" d="M0 {height * share:.1f}H{width}"/>')
        parts.append(f'<text class="tick" x="-6" y="{height * share + 4:.1f}">{value:.3g}</text>')
    return parts


def _text(x: float, y: float, text: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}">{escape(text)}</text>'


def _svg(width: int, height: int, label: str, parts: list[str]) -> str:
    box = f"{-_LEFT} {-_TOP} {width + _LEFT + 12} {height + _TOP + _BOTTOM}"
    return (
        f'<svg class="chart" viewBox="{box}" role="img" aria-label="{escape(label)}">{"".join(parts)}</svg>'
    )
