"""The actor: it owns one browser for its life, and runs trials one after another."""

import contextlib
import os
import shlex
import shutil
import socket
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path

from guisweep.cluster.cores import pin
from guisweep.cluster.messages import Outcome, Progress, Setup
from guisweep.cluster.output import captured_output
from guisweep.config.masking import mask_text, secrets_of
from guisweep.reporting.hardware import describe_hardware
from guisweep.tracking.client import TrackingError, import_mlflow
from guisweep.tracking.recorder import Recorder
from guisweep.tracking.spool import Spool
from guisweep.tracking.store import Status, Store
from guisweep_workers.checks import web_spec
from guisweep_workers.errors import GuisweepError
from guisweep_workers.events import Artifact, Event, Listener, Phase, Sampled, Stepped, Tagged
from guisweep_workers.processes import Watchdog
from guisweep_workers.runner import run_trial
from guisweep_workers.scripts.format import dump_steps
from guisweep_workers.station import Station
from guisweep_workers.trial import Component, Trial


class Cancelled(BaseException):
    """Unwinds a trial from inside its step, past a tool's `except Exception`."""


class _Tracker:
    """Follows a trial's events for the launcher, and passes them on."""

    def __init__(self, run_id: str, listener: Listener) -> None:
        self.cancelled = False
        self.phase = "starting"
        self._run_id = run_id
        self._listener = listener
        self._steps = 0
        self._metrics: dict[str, float] = {}

    def __call__(self, event: Event) -> None:
        self._listener(event)
        if isinstance(event, Stepped):
            self._steps = event.step
            if self.cancelled:
                raise Cancelled
        elif isinstance(event, Sampled) and "steps" in event.metrics:
            self._metrics = dict(event.metrics)
        elif isinstance(event, Phase):
            self.phase = event.name

    def progress(self) -> Progress:
        return Progress(self._run_id, self.phase, self._steps, self._metrics)


class Actor:
    """`progress` and `cancel` are called on other threads while `run` is busy."""

    def __init__(self, setup: Setup) -> None:
        os.environ.update(setup.environment)
        pin(setup.cores)
        self._setup = setup
        self._scratch = Path(tempfile.mkdtemp(prefix="guisweep-actor-"))
        self._cleaner = Watchdog(f"rm -rf {shlex.quote(str(self._scratch))}")
        self._station = Station()
        self._store: Store | None = None
        self._tracker: _Tracker | None = None

    def prepare(self) -> None:
        """Does the slow start-up work while the launcher does its own."""
        if self._setup.browser:
            # A browser that cannot start fails the first trial instead, with its reason.
            with contextlib.suppress(GuisweepError):
                self._station.warm_up(self._setup.browser)
        import_mlflow()

    def run(self, trial: Trial, run_id: str) -> Outcome:
        secrets = secrets_of(trial.app.config, trial.tool.config, {"login": _login(trial.app)})

        def hide(text: str) -> str:
            return mask_text(secrets.hide(text))

        folder = self._scratch / run_id
        try:
            self._store = self._store or Store(self._setup.location)
            recorder = Recorder(self._store, run_id, Spool(folder, trial))
            self._tracker = tracker = _Tracker(run_id, recorder)
            recorder(Tagged("host", socket.gethostname()))
            recorder(Tagged("hardware", describe_hardware()))
            if self._setup.cores:
                recorder(Tagged("cores", " ".join(map(str, self._setup.cores))))

            def save(name: str, text: str) -> None:
                recorder(Artifact(name, hide(text).encode(errors="replace")))

            with captured_output(lambda text: save("output.log", text)):
                status, reason = self._attempt(trial, tracker, save)
            tracker.phase = "saving"
            recorder.close()
            return Outcome(status, hide(reason), tracker.progress())
        except (TrackingError, OSError) as error:
            return Outcome(Status.FAILED, hide(f"its results could not be saved: {error}"))
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def progress(self) -> Progress:
        return self._tracker.progress() if self._tracker else Progress()

    def cancel(self) -> None:
        """Ends the trial at its next step, so that its app is stopped and its trace is kept."""
        if self._tracker:
            self._tracker.cancelled = True

    def close(self) -> None:
        self._station.close()

    def _attempt(
        self, trial: Trial, listener: Listener, save: Callable[[str, str], None]
    ) -> tuple[Status, str]:
        try:
            run_trial(trial, self._station, listener)
        except Cancelled:
            return Status.KILLED, "interrupted"
        except GuisweepError as error:
            return Status.FAILED, str(error)
        except (Exception, SystemExit) as error:
            save("traceback.txt", traceback.format_exc())
            place = traceback.extract_tb(error.__traceback__)[-1]
            where = f"{Path(place.filename).name}, line {place.lineno}"
            return Status.FAILED, f"{type(error).__name__}: {error} ({where})"
        return Status.FINISHED, ""


def _login(app: Component) -> object:
    """The steps of the app's login, whose file may hold secrets that its config does not."""
    try:
        spec = web_spec(app)
        return dump_steps(spec.login_steps(app.folder)) if spec else None
    except GuisweepError:
        return None  # The trial fails with the same reason.
