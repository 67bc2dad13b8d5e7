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
    """
    from guisweep.config.components import resolve_app
    from guisweep_workers.apps.instance import AppInstance
    from guisweep_workers.checks import install_app, web_spec
    from guisweep_workers.secrets import Secrets

    app = resolve_app(overrides or [])
    spec = web_spec(app)
    if spec is None or spec.start is None:
        raise InputError(f"app '{app.name}' has no 'start' command, so there is nothing to serve.")
    install_app(app, say)
    instance = AppInstance(spec.unmeasured(), app.folder)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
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
