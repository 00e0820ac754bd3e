"""A precision-recall curve as an SVG picture."""

from collections.abc import Sequence

SIZE, MARGIN = 360, 56


def draw_curve(points: Sequence[Sequence[float]], area: float) -> str:
    """`points` are pairs of recall and precision."""

    def x(recall: float) -> float:
        return round(MARGIN + SIZE * recall, 1)

    def y(precision: float) -> float:
        return round(MARGIN + SIZE * (1 - precision), 1)

    grid = "".join(
        f'<path d="M{x(0)} {y(at)}H{x(1)}M{x(at)} {y(0)}V{y(1)}" stroke="#ddd"/>'
        f'<text x="{x(at)}" y="{y(0) + 18}">{at:g}</text>'
        f'<text x="{x(0) - 16}" y="{y(at) + 4}">{at:g}</text>'
        for at in (0, 0.2, 0.4, 0.6, 0.8, 1)
    )
    line = " ".join(dict.fromkeys(f"{x(recall)},{y(precision)}" for recall, precision in points))
    side = SIZE + 2 * MARGIN
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{side}" height="{side}" '
        'font-family="sans-serif" font-size="13" text-anchor="middle">'
        f'<rect width="100%" height="100%" fill="white"/>{grid}'
        f'<polyline points="{line}" fill="none" stroke="#0b63b6" stroke-width="2"/>'
        f'<text x="{x(0.5)}" y="{MARGIN - 18}" font-size="15">Area {area:.3f}</text>'
        f'<text x="{x(0.5)}" y="{side - 14}">Recall</text>'
        f'<text transform="translate(16 {y(0.5)}) rotate(-90)">Precision</text></svg>\n'
    )
