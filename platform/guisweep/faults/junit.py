"""Faults as a JUnit report, for a CI server to show."""

import re
from collections.abc import Collection, Sequence
from xml.etree import ElementTree

from guisweep.faults.job import Gap, is_known, is_unchecked, why_unchecked
from guisweep.faults.job import fails_run as fails_run
from guisweep.results.faults import SweepFault

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def junit_xml(
    sweep: str,
    faults: Sequence[SweepFault],
    known: Collection[str],
    gaps: Sequence[Gap] = (),
    fails_on_flaky: bool = False,
) -> bytes:
    """Write a job's result as a JUnit report, which is green only if the job passes.

    A fault that fails it is a failure, and what could not be checked is an error.
    """
    root = ElementTree.Element("testsuites")
    suite = _add(root, "testsuite", name=sweep)
    for gap in gaps:
        case = _add(suite, "testcase", classname=gap.app, name=gap.name)
        # GitLab shows an outcome's text, and not its attributes.
        _add(case, "error", message=gap.reason).text = _NOT_XML.sub("\ufffd", gap.reason)
    for fault in faults:
        best, found = fault.best, fault.best.fault
        case = _add(suite, "testcase", classname=fault.app, name=f"{fault.id} {fault.headline}")
        if fails_run(fault, known, fails_on_flaky):
            outcome = _add(case, "failure", message=fault.headline, type=found.kind)
        elif is_unchecked(fault, known):
            outcome = _add(
                case, "error", message=f"unchecked: {why_unchecked(fault)}", type=found.kind
            )
        else:
            outcome = _add(
                case, "skipped", message="known" if is_known(fault, known) else best.verdict
            )
        origin = best.trial and f"Found by {best.trial}, at step {best.step}."
        why = best.reason and f"It is {best.verdict}: {best.reason}."
        lines = (
            found.message,
            why,
            found.cause,
            *found.effects,
            found.stack or found.output,
            origin,
        )
        outcome.text = _NOT_XML.sub("\ufffd", "\n".join(filter(None, lines)))
    if not len(suite):
        # CI servers take a report without a test for a broken one.
        _add(suite, "testcase", classname=sweep, name="no fault was found")
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    suite.attrib |= {name: str(len(suite.findall(f".//{tag}"))) for name, tag in tags.items()}
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
    texts = {name: _NOT_XML.sub("\ufffd", str(value)) for name, value in attributes.items()}
    return ElementTree.SubElement(parent, tag, texts)
