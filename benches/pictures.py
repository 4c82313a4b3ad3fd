"""Labels that touch something in the pictures of machines, measured from the SVG alone.

Usage: pictures.py MACHINE...

Needs Pillow, Shapely, and the font Liberation Sans, which has Helvetica's widths.
"""

import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import shapely
from common import Record, build, nerode, print_header, print_row
from faults import load, planted, table
from PIL import ImageFont
from shapely import affinity

SVG = "{http://www.w3.org/2000/svg}"
# Text is measured at this size and scaled, so that rounding to pixels does not matter.
FONT_SIZE = 1000
FONTS = {
    weight: ImageFont.truetype(f"LiberationSans-{name}.ttf", FONT_SIZE)
    for weight, name in [(None, "Regular"), ("bold", "Bold")]
}
ANCHORS = {"start": "ls", "middle": "ms", "end": "rs"}
COMPARISONS = 3


def points(text: str) -> list[tuple[float, float]]:
    pairs = re.findall(r"(-?[\d.]+),(-?[\d.]+)", text)
    return [(float(x), float(y)) for x, y in pairs]


def along(controls: list[tuple[float, float]]) -> Iterator[tuple[float, float]]:
    """Points on a chain of cubic Bézier curves."""
    for first in range(0, len(controls) - 1, 3):
        curve = [complex(*point) for point in controls[first : first + 4]]
        for t in (step / 32 for step in range(33)):
            weights = [(1 - t) ** 3, 3 * (1 - t) ** 2 * t, 3 * (1 - t) * t**2, t**3]
            point = sum(w * at for w, at in zip(weights, curve, strict=True))
            yield point.real, point.imag


def ink(text: ElementTree.Element) -> shapely.Geometry:
    """The smallest box round the letters."""
    font = FONTS[text.get("font-weight")]
    box = font.getbbox(text.text or "", anchor=ANCHORS[text.attrib["text-anchor"]])
    scale = float(text.attrib["font-size"]) / FONT_SIZE
    x, y = (float(text.attrib[key]) for key in "xy")
    return affinity.affine_transform(shapely.box(*box), [scale, 0, 0, scale, x, y])


def shapes(group: ElementTree.Element) -> Iterator[shapely.Geometry]:
    """A node's areas, or an edge's curves and heads."""
    for ellipse in group.iter(f"{SVG}ellipse"):
        x, y, rx, ry = (float(ellipse.attrib[key]) for key in ("cx", "cy", "rx", "ry"))
        yield affinity.scale(shapely.Point(x, y).buffer(1), rx, ry)
    for polygon in group.iter(f"{SVG}polygon"):
        yield shapely.Polygon(points(polygon.attrib["points"]))
    kind = shapely.Polygon if group.get("class") == "node" else shapely.LineString
    for path in group.iter(f"{SVG}path"):
        yield kind(list(along(points(path.attrib["d"]))))


def overlaps(path: Path) -> tuple[int, int]:
    """The pieces of text, and those that touch other text, another node or any edge."""
    groups = ElementTree.parse(path).iter(f"{SVG}g")
    owners = [group for group in groups if group.get("class") in ("node", "edge")]
    texts = [
        (owner, ink(text)) for owner in owners for text in owner.iter(f"{SVG}text")
    ]
    drawn = [(owner, shape) for owner in owners for shape in shapes(owner)]
    touched = 0
    for owner, box in texts:
        others = [text for other, text in texts if other is not owner]
        is_edge = owner.get("class") == "edge"
        others += [shape for other, shape in drawn if is_edge or other is not owner]
        touched += bool(shapely.intersects(box, others).any())
    return len(texts), touched


def commonest_loop(machine: Record) -> str:
    steps = table(machine).items()
    outputs = Counter(output for (source, _), (to, output) in steps if source == to)
    return max(outputs, key=outputs.__getitem__, default="*")


def measure(path: Path, folder: Path) -> None:
    machine, picture = load(path), folder / "picture.svg"
    start = time.perf_counter()
    nerode("convert", path, picture)
    seconds = time.perf_counter() - start
    texts, plain = overlaps(picture)
    nerode("convert", path, picture, "--hide-loops", commonest_loop(machine))
    _, hidden = overlaps(picture)
    compared = 0
    for fault in planted(machine, COMPARISONS):
        nerode("compare", path, fault.save(folder / "faulty.json"), "--out", picture)
        compared += overlaps(picture)[1]
    states = len(machine["states"])
    print_row([path.stem, states, texts, plain, hidden, compared, f"{seconds:.2f}"])


def main() -> None:
    build()
    print_header(
        [
            "machine",
            "states",
            "pieces of text",
            "touched",
            "with loops hidden",
            f"in {COMPARISONS} comparisons",
            "seconds to draw",
        ]
    )
    with tempfile.TemporaryDirectory() as folder:
        for path in sys.argv[1:]:
            measure(Path(path), Path(folder))


if __name__ == "__main__":
    main()
