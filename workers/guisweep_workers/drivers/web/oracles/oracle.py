"""The interface of an oracle, which is one way to notice a fault."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

from guisweep_workers.apps.tracebacks import Traceback
from guisweep_workers.core.events import Artifact
from guisweep_workers.core.model import Action, Fault, Screen
from guisweep_workers.drivers.web.acting.session import Session, Stall
from guisweep_workers.drivers.web.browsers.signals import Response, Signal, SocketUsed
from guisweep_workers.drivers.web.url_scope import UrlScope, url_path


@dataclass(slots=True)
class Evidence:
    """What happened during a step. It is plain data, so it need not come from a browser."""

    scope: UrlScope
    hide: Callable[[str], str]  # replaces each secret in a text with its reference
    url: str  # at which the step ended
    signals: Sequence[Signal]
    stalls: Sequence[Stall] = ()
    throttled: Collection[Response] = ()  # the responses that only asked for fewer requests
    is_leaving: bool = False  # the step began by leaving the page, which cancels its requests
    is_suspect: bool = False  # the app could not be reached after the step
    # The detector fills in the rest as it goes.
    has_moved: bool = False  # the step ended at another URL than the last one
    loads_seen: int = 0  # the `PageLoaded` signals before the signal that is being checked
    faults: Sequence[Fault] = ()  # those that the signals showed
    server_output: str = ""
    # Those in the server's output, if the step used the server, and nothing failed or was refused.
    unexplained_tracebacks: Sequence[Traceback] = ()

    @property
    def responses(self) -> list[Response]:
        return [signal for signal in self.signals if isinstance(signal, Response)]

    @property
    def has_used_socket(self) -> bool:
        used = (signal.url for signal in self.signals if isinstance(signal, SocketUsed))
        return any(map(self.scope.belongs_to_app, used))

    @property
    def is_served(self) -> bool:
        """Whether the step's last page or call has succeeded. A refusal may log its exception."""
        asked = [r for r in self.responses if r.is_page or r.purpose == "call"]
        asked = [r for r in asked if self.scope.belongs_to_app(r.url)]
        return bool(asked) and asked[-1].status < 400

    def path(self, url: str) -> str:
        """Return a URL as a fault shows it: without its origin and its secrets."""
        return self.hide(url_path(url))


class Oracle:
    """Each hook does nothing by default. `FaultDetector` calls them in this order."""

    obeys_ignore_list = True  # whether the detector applies `ignore_faults` to its faults

    def on_new_window(self, session: Session) -> None:
        """Prepare for a clean window, before the login."""

    def before_action(self, session: Session, action: Action) -> None:
        """Look at the page before an action. The action has its secrets in plain text."""

    def check_signal(self, signal: Signal, step: Evidence) -> Iterable[Fault]:
        """Return the faults that one signal shows. Signals come in the order of their events."""
        return ()

    def check_step(self, step: Evidence) -> Iterable[Fault]:
        """Return the faults that the step shows as a whole."""
        return ()

    def check_page(
        self, session: Session, observe: Callable[[], Screen], *, has_acted: bool
    ) -> Iterable[Fault]:
        """Return the faults that an HTML page of the app shows once it has settled.

        `has_acted` says that the page is the result of the action that `before_action` saw.
        """
        return ()

    def tags(self) -> Mapping[str, str]:
        return {}

    def artifacts(self) -> Iterable[Artifact]:
        return ()
