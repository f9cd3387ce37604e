from xml.etree import ElementTree

from factsift.evaluation.ranking import Curve
from factsift.reviewing.report.curves import curves_svg

CURVE = Curve([0.5, 1], [1, 0.25], [0.9, 0.1])


def test_a_curve_starts_level_at_recall_zero():
    svg = ElementTree.fromstring(curves_svg({"sift": CURVE}))
    assert svg.find(".//{*}polyline").get("points") == "60,18 300,18 540,288"


def test_sixteen_systems_each_have_a_style_and_a_place_in_the_legend():
    names = [f"<system> & {number}" for number in range(16)]
    svg = ElementTree.fromstring(curves_svg(dict.fromkeys(names, CURVE)))
    styles = {(line.get("stroke"), line.get("stroke-dasharray")) for line in svg.findall(".//{*}polyline/..")}
    labels = [text for text in svg.findall(".//{*}text") if text.text in names]
    places = {(float(label.get("x")), float(label.get("y"))) for label in labels}
    width, height = map(float, svg.get("viewBox").split()[2:])
    assert len(styles) == len(places) == 16
    assert all(x < width - 100 and y < height for x, y in places)


def test_no_curves_leave_the_axes():
    svg = ElementTree.fromstring(curves_svg({}))
    assert {"Recall", "Precision"} <= {text.text for text in svg.findall(".//{*}text")}
