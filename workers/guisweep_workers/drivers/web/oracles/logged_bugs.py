"""Finds the faults that only the server's output shows."""

import re
from collections.abc import Iterator, Mapping, Sequence

from guisweep_workers.core import fault_identity as identity
from guisweep_workers.core.ignoring import IgnoreList
from guisweep_workers.core.model import Fault
from guisweep_workers.drivers.web.oracles.diagnosis.server_output import with_output
from guisweep_workers.drivers.web.oracles.oracle import Evidence, Oracle
from guisweep_workers.drivers.web.url_scope import url_path


class LoggedBugOracle(Oracle):
    """Reports the tracebacks of a step in which nothing failed, and the app file's logged `bugs`.

    Many apps catch an unexpected exception, log it, and show an apology with the status 200.
    """

    obeys_ignore_list = False  # The app file asks for its bugs by name.

    def __init__(self, signatures: Mapping[str, str], ignored: IgnoreList) -> None:
        self._signatures, self._ignored = signatures, ignored

    def check_step(self, step: Evidence) -> Iterator[Fault]:
        output = step.server_output
        logged = [
            with_output(identity.in_server_log(traceback.key, traceback.cause), output, traceback)
            for traceback in step.unexplained_tracebacks
        ]
        shown = {identity.matching_bug(f, self._signatures) for f in (*step.faults, *logged)}
        known = [
            with_output(identity.in_server_log(name, found[0]), output)
            for name, signature in self._signatures.items()
            if name not in shown and (found := re.search(signature, output))
        ]
        # A known bug whose pattern is not in its traceback must not count twice.
        yield from known or self._ignored.kept(logged)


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
