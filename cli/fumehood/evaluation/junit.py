"""The verdict as JUnit XML: a test case for each item, and one for the suite as a whole."""

import re
from xml.etree.ElementTree import Element, SubElement, tostring

from fumehood.evaluation.wording import reasons
from fumehood_core.evaluation import Verdict
from fumehood_core.terminal import inert

JUNIT = "junit.xml"


def junit_xml(verdict: Verdict) -> bytes:
    suite = Element("testsuite", name="fumehood eval", errors="0")

    def case(name: str, failures: list[str], group: str = "items") -> Element:
        element = SubElement(suite, "testcase", classname=f"fumehood.{group}", name=_legal(name))
        if failures:
            SubElement(element, "failure", message=_legal(failures[0])).text = "\n".join(
                map(_legal, failures)
            )
        return element

    case("suite", verdict.problems, group="suite")
    for item in verdict.items:
        case(item.id, reasons(item))
    for item_id in verdict.unscored:
        SubElement(case(item_id, []), "skipped", message="No expectation")
    failed = bool(verdict.problems) + sum(not item.passed for item in verdict.items)
    counts = {"tests": str(len(suite)), "failures": str(failed)}
    suite.attrib |= counts | {"skipped": str(len(verdict.unscored))}
    root = Element("testsuites", counts)
    root.append(suite)
    return bytes(tostring(root, encoding="utf-8", xml_declaration=True)) + b"\n"


def _legal(text: str) -> str:
    """XML forbids control characters and these two, even when escaped."""
    return re.sub("[\ufffe\uffff]", "\ufffd", inert(text))
