"""`guisweep serve`."""

import contextlib
import signal
import time

from guisweep.cli.options import AppOverrides
from guisweep.cli.terminal import say
from guisweep_workers.errors import AppError, InputError


def serve(overrides: AppOverrides = None) -> None:
    """Start a fresh copy of an app and keep it up, to look at it or to run exported tests on it.

    \b
    guisweep serve app=shop
    guisweep serve app=android_sim
    """
    from guisweep.config.components import resolve_app
    from guisweep_workers.apps.android import AndroidSpec
    from guisweep_workers.apps.instance import AppInstance
    from guisweep_workers.checks import install, spec_of, web_spec
    from guisweep_workers.secrets import Secrets

    app = resolve_app(overrides or [])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(android := spec_of(app), AndroidSpec) and android.stand_in:
        _serve_stand_in()
        return
    spec = web_spec(app)
    if spec is None or spec.start is None:
        raise InputError(f"app '{app.name}' has no 'start' command, so there is nothing to serve.")
    install(app, say)
    instance = AppInstance(spec.unmeasured(), app.folder)
    try:
        with contextlib.suppress(KeyboardInterrupt):
            instance.start()
            say(f"APP_URL={Secrets(spec).hide(instance.url)}")
            say("Press Ctrl-C to stop.")
            while instance.alive():
                time.sleep(0.5)
            raise AppError(f"the app has stopped.\n{instance.log_tail()}")
    finally:
        instance.stop()


def _serve_stand_in() -> None:
    from guisweep_workers.drivers.android.stand_in.launching import stand_in

    with contextlib.suppress(KeyboardInterrupt), stand_in() as (serial, process):
        say(f"ANDROID_SERIAL={serial}")
        say(f"Attach it with `adb connect {serial}`. Press Ctrl-C to stop.")
        process.wait()
        raise AppError("the stand-in has stopped.")
