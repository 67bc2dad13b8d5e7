"""Finds an app's known bugs in its server's output."""

import re
from collections.abc import Iterator, Mapping, Sequence

from guisweep_workers.core import fault_identity as identity
from guisweep_workers.core.model import Fault
from guisweep_workers.drivers.web.oracles.diagnosis.server_output import with_output
from guisweep_workers.drivers.web.oracles.oracle import Evidence, Oracle
from guisweep_workers.drivers.web.url_scope import url_path


class LoggedBugOracle(Oracle):
    """Reports each of the app file's `bugs` that the server logs and no other fault shows."""

    obeys_ignore_list = False  # The app file asks for these bugs by name.

    def __init__(self, signatures: Mapping[str, str]) -> None:
        self._signatures = signatures

    def check_step(self, step: Evidence) -> Iterator[Fault]:
        shown = {identity.matching_bug(fault, self._signatures) for fault in step.faults}
        logged = "\n".join(traceback.text for traceback in step.unexplained_tracebacks)
        for name, signature in self._signatures.items():
            is_shown = name in shown or re.search(signature, logged)
            if not is_shown and (found := re.search(signature, step.server_output)):
                yield with_output(identity.in_server_log(name, found[0]), step.server_output)


def step_that_logged(fault: Fault, steps: Sequence[Evidence]) -> int:
    """Return the index of the step whose request the server logged next after a logged bug.

    A server logs a request when it has handled it. For any other fault, this is the last step.
    """
    printed = fault.message.partition(": ")[2] if fault.kind == identity.SERVER_LOG else ""
    before, found, _ = fault.output.partition(printed or "\0")
    later = fault.output[before.rfind("\n") + 1 :] if found else ""
    places = (
        (later.find(f"{response.method} {url_path(response.url)} "), index)
        for index, step in enumerate(steps)
        for response in step.responses
    )
    return min((place for place in places if place[0] >= 0), default=(0, len(steps) - 1))[1]
