"""Faults as a JUnit report, for a CI server to show."""

import re
from collections.abc import Collection, Sequence
from xml.etree import ElementTree

from guisweep.results.faults import SweepFault
from guisweep_workers.core.findings import Verdict

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def fails_run(fault: SweepFault, known: Collection[str]) -> bool:
    return fault.best.verdict is Verdict.REPRODUCIBLE and fault.id not in known


def junit_xml(sweep: str, faults: Sequence[SweepFault], known: Collection[str]) -> bytes:
    """Write the faults as a JUnit report.

    A fault that `--fail-on-fault` would fail on is a failure, and any other is skipped.
    """
    failures = sum(fails_run(fault, known) for fault in faults)
    counts = {"tests": len(faults) or 1, "failures": failures, "skipped": len(faults) - failures}
    root = ElementTree.Element("testsuites")
    suite = _add(root, "testsuite", name=sweep, errors=0, **counts)
    for fault in faults:
        best = fault.best
        headline = best.fault.message.partition("\n")[0]
        case = _add(suite, "testcase", classname=fault.app, name=f"{fault.id} {headline}")
        if fails_run(fault, known):
            outcome = _add(case, "failure", message=headline, type=best.fault.kind)
        else:
            outcome = _add(case, "skipped", message="known" if fault.id in known else best.verdict)
        outcome.text = _NOT_XML.sub("\ufffd", f"{best.fault.message}\n{best.fault.stack}".strip())
    if not faults:
        # CI servers take a report without a test for a broken one.
        _add(suite, "testcase", classname=sweep, name="no fault was found")
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
    texts = {name: _NOT_XML.sub("\ufffd", str(value)) for name, value in attributes.items()}
    return ElementTree.SubElement(parent, tag, texts)
