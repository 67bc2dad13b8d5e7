"""Adds what the server printed to the faults that it caused."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import unquote

from guisweep_workers.apps.running import RunningApp
from guisweep_workers.apps.sandbox_network import SandboxNetwork
from guisweep_workers.apps.server_log import ServerLog
from guisweep_workers.apps.tracebacks import Traceback, tracebacks_in
from guisweep_workers.core import fault_identity as identity
from guisweep_workers.core.model import Fault
from guisweep_workers.core.secrets import mask_text

_SERVER_KINDS = ("server_error", "no_answer", identity.ERROR_IN_BODY, identity.SOCKET_ERROR)
# Seconds for a traceback to follow its response. A user's log file may be written remotely.
_OUTPUT_DELAY, _LOG_FILE_DELAY = 0.2, 1.0
_MAX_OUTPUT = 20_000
_ABOUT_NETWORK = re.compile(r"(?i)connect|resol|host|network|socket|lookup|addrinfo|dns|fetch|curl")
_FRAME = re.compile(r"Traceback|at |#\d|goroutine|Fatal error|\*\* \(")  # far quicker than a parse
_LOW_LEVEL = re.compile(
    r"\b(WARN(ING)?|INFO|DEBUG|NOTICE|TRACE)\b|(?i:level\W{1,4}(warn|info|debug))"
)
_IN_SANDBOX = "the server tried to open a network connection, which its sandbox does not allow"


class ServerOutput:
    """Follows the output of a running app's server, step by step."""

    def __init__(self, app: RunningApp) -> None:
        self._reads_every_step = bool(app.spec.bugs)
        self._is_ours_alone = app.spec.start is not None  # Otherwise it may have other users.
        delay = _LOG_FILE_DELAY if app.spec.log else _OUTPUT_DELAY
        hide = app.secrets.hide
        self._log = ServerLog(app.log_files(), lambda text: mask_text(hide(text)), delay)
        self._network = SandboxNetwork(app)

    def explain_outage(self, fault: Fault) -> Fault:
        output, tracebacks = self._log.take()
        return with_output(fault, output, tracebacks[0] if tracebacks else None)

    def explain(
        self, faults: Sequence[Fault], *, has_used_socket: bool, is_served: bool
    ) -> tuple[Sequence[Fault], str, Sequence[Traceback]]:
        """Return a step's faults, each failed request with its traceback, and the step's output.

        The third result has the tracebacks of a step that used the server without a failure.
        """
        was_stopped = self._network.has_blocked_a_connection()
        failed = [n for n, fault in enumerate(faults) if fault.kind in _SERVER_KINDS]
        counts_tracebacks = has_used_socket or (is_served and self._is_ours_alone)
        if not failed and (self._reads_every_step or counts_tracebacks):
            output = self._log.take_now()
            found = tracebacks_in(output) if counts_tracebacks and _FRAME.search(output) else []
            logged = [traceback for traceback in found if not _is_mere_notice(traceback, output)]
            is_excused = was_stopped and any(_ABOUT_NETWORK.search(t.errors) for t in logged)
            return faults, output, [] if is_excused else logged
        if not failed:
            self._log.skip()
            return faults, "", []
        output, found = self._log.take(" ".join(unquote(faults[n].message) for n in failed))
        if len(found) != len(failed):
            # Of several tracebacks for one request, the last ended it. Others cannot be matched.
            is_clear = len({faults[n] for n in failed}) == 1 or len({t.key for t in found}) == 1
            found = found[-1:] * len(failed) if is_clear else []
        tracebacks, explained = dict(zip(failed, found, strict=False)), list(faults)
        for n in failed:
            explained[n] = with_output(faults[n], output, traceback := tracebacks.get(n))
            # A server may survive a failed connection, and then meet a real bug.
            if was_stopped and (traceback is None or _ABOUT_NETWORK.search(traceback.errors)):
                explained[n] = replace(explained[n], excuse=_IN_SANDBOX)
        return explained, output, []


def _is_mere_notice(traceback: Traceback, output: str) -> bool:
    """Say whether the app has logged a traceback below the level of an error, and so expects it."""
    before = output.partition(traceback.text.partition("\n")[0])[0].split("\n")
    # The level is on the traceback's first line, or on the line before it.
    return _LOW_LEVEL.search(before[-1] if before[-1].strip() else "".join(before[-2:])) is not None


def with_output(fault: Fault, output: str, traceback: Traceback | None = None) -> Fault:
    """Return the fault with the server's output, and with the id of the code that threw."""
    output = output[-_MAX_OUTPUT:]
    if traceback is None:
        fault = identity.with_evidence(fault, fault.stack, fault.cause, output)
        # The response may have a stack although the log has none.
        is_reported = fault.kind in (identity.ERROR_IN_BODY, identity.SOCKET_ERROR)
        in_body = tracebacks_in(fault.stack) if is_reported else []
        return identity.by_code(fault, in_body[0].key) if in_body else fault
    fault = identity.with_evidence(fault, traceback.text, traceback.cause, output)
    return identity.by_code(fault, traceback.key, traceback.format_2_key)
