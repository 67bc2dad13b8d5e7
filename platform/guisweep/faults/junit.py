"""Writes a job's result as a JUnit report, for a CI server to show."""

import re
from xml.etree import ElementTree

from guisweep.faults.job import JobResult, why_unchecked

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def junit_xml(sweep: str, result: JobResult) -> bytes:
    """Return a report that is green only if the job passes.

    A fault that fails the job is a `<failure>`. Any other reason to fail it is an `<error>`.
    """
    root = ElementTree.Element("testsuites")
    suite = _add(root, "testsuite", name=sweep)
    for error in result.errors:
        case = _add(suite, "testcase", classname=error.app, name=error.name)
        # GitLab shows an outcome's text, and not its attributes.
        _add(case, "error", message=error.message).text = _NOT_XML.sub("\ufffd", error.message)
    for fault in result.faults:
        best, found = fault.best, fault.best.fault
        case = _add(suite, "testcase", classname=fault.app, name=f"{fault.id} {fault.headline}")
        if result.is_failure(fault):
            outcome = _add(case, "failure", message=fault.headline, type=found.kind)
        elif result.is_unchecked(fault):
            message = f"unchecked: {why_unchecked(fault)}"
            outcome = _add(case, "error", message=message, type=found.kind)
        else:
            message = "known" if result.is_known(fault) else best.verdict_text
            outcome = _add(case, "skipped", message=message)
        origin = best.trial and f"Found by {best.trial}, at step {best.step}."
        why = best.reason and f"The fault is {best.verdict}: {best.reason}."
        stack = found.stack or found.output
        lines = (found.message, why, found.cause, *found.effects, stack, origin)
        outcome.text = _NOT_XML.sub("\ufffd", "\n".join(filter(None, lines)))
    if not len(suite):
        # CI servers treat a report without any test as broken.
        _add(suite, "testcase", classname=sweep, name="no fault was found")
    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    suite.attrib |= {name: str(len(suite.findall(f".//{tag}"))) for name, tag in tags.items()}
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))


def _add(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
    texts = {name: _NOT_XML.sub("\ufffd", str(value)) for name, value in attributes.items()}
    return ElementTree.SubElement(parent, tag, texts)
