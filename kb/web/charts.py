"""The geometry of the charts that the templates draw as SVG."""

import unicodedata
from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from kb.web.neighbourhood import GraphNode

MAX_TICK_COUNT = 6
# The distances between the ticks of an axis of months.
TICK_STEPS = (1, 2, 3, 6, 12, 24, 36, 60, 120)

# The left edge and the width of each column of the graph view, in pixels.
GRAPH_COLUMNS = ((2, 216), (272, 226), (590, 216), (952, 226))
GRAPH_ROW_GAP = 10


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


def compute_ticks(maximum_months: float) -> list[int]:
    """Return the ticks of an axis from 0 that covers `maximum_months`."""
    step = next((s for s in TICK_STEPS if s * MAX_TICK_COUNT >= maximum_months), int(maximum_months) + 1)
    return [step * index for index in range(max(1, int(-(-maximum_months // step))) + 1)]


def place_nodes(nodes: Sequence["GraphNode"]) -> tuple[dict[str, Box], int]:
    """Return the box of each node, with each column spread over the height, and that height."""
    columns = [[node for node in nodes if node.column == index] for index in range(len(GRAPH_COLUMNS))]
    heights = {node.id: 48 if node.detail or node.column == 1 else 30 for node in nodes}
    total_height = max(sum(heights[node.id] + GRAPH_ROW_GAP for node in column) for column in columns)
    boxes: dict[str, Box] = {}
    for (x, width), column in zip(GRAPH_COLUMNS, columns, strict=True):
        gap = (total_height - sum(heights[node.id] for node in column)) // max(1, len(column))
        tops = accumulate((heights[node.id] + gap for node in column), initial=gap // 2)
        boxes |= {node.id: Box(x, y, width, heights[node.id]) for node, y in zip(column, tops, strict=False)}
    return boxes, total_height


def truncate_label(label: str, max_width: float) -> str:
    """Return `label`, shortened to `max_width` ems. SVG text does not wrap."""
    widths = accumulate(1 if unicodedata.east_asian_width(character) in "WF" else 0.56 for character in label)
    length = sum(width <= max_width for width in widths)
    return label if length == len(label) else label[: length - 1] + "…"
