"""What an actor keeps from one trial to the next: its browser or device, model and scripts."""

from collections import defaultdict
from contextlib import ExitStack
from typing import TYPE_CHECKING

from guisweep_workers.apps.android import AndroidSpec
from guisweep_workers.checks import spec_of
from guisweep_workers.drivers.android.seat import Seat
from guisweep_workers.drivers.driver import Driver
from guisweep_workers.errors import InputError
from guisweep_workers.faults.shrinking import Reproduction
from guisweep_workers.llm.backend import Backend
from guisweep_workers.llm.model import LanguageModel, backend_of
from guisweep_workers.llm.settings import ModelSettings, model_settings
from guisweep_workers.loading import instantiate
from guisweep_workers.trial import Component

if TYPE_CHECKING:
    from guisweep_workers.drivers.android.device import Device
    from guisweep_workers.drivers.web.browser import Browser


class Station:
    def __init__(self, seat: Seat | None = None) -> None:
        """`seat` says which device it may use, apart from the stand-in."""
        self.seat = seat
        self._devices: dict[Seat, tuple[Device, ExitStack]] = {}
        self._browser: Browser | None = None
        self._model: tuple[ModelSettings, Backend] | None = None
        # By app and fault, so that a fault which every trial finds is shrunk only once.
        self.reproductions: defaultdict[str, dict[str, Reproduction]] = defaultdict(dict)

    def warm_up(self, browser: str) -> None:
        self.browser(browser)

    def browser(self, name: str) -> "Browser":
        """The station's one browser, replaced if it has died or is of another make."""
        if self._browser is None or self._browser.name != name or not self._browser.alive():
            self._close_browser()
            self._browser = _launch(name)
        return self._browser

    def device(self, seat: Seat) -> "Device":
        """An emulator or a stand-in that has died is booted anew."""
        from guisweep_workers.drivers.android.sources import opened

        if seat in self._devices and not self._devices[seat][0].is_running():
            self.drop_devices()
        if seat not in self._devices:
            with ExitStack() as stack:
                self._devices[seat] = (stack.enter_context(opened(seat)), stack.pop_all())
        return self._devices[seat][0]

    def drop_devices(self) -> None:
        while self._devices:
            self._devices.popitem()[1][1].close()

    def open(self, app: Component, browser: "str | Browser", *, measure: bool = True) -> Driver:
        """A fresh instance of the app, logged in, in a clean profile."""
        spec = spec_of(app)
        if spec is None:
            simulated: Driver = instantiate(app, "app")
            return simulated
        if isinstance(spec, AndroidSpec):
            from guisweep_workers.drivers.android.driver import AndroidDriver

            if (seat := Seat() if spec.stand_in else self.seat) is None:
                raise InputError(f"app '{app.name}' needs a device, and none was named.")
            measured = spec if measure else spec.unmeasured()
            return AndroidDriver(self.device(seat), measured, app.folder)
        from guisweep_workers.drivers.web.driver import WebDriver

        running = self.browser(browser) if isinstance(browser, str) else browser
        return WebDriver(running, spec if measure else spec.unmeasured(), app.folder)

    def language_model(self, llm: Component) -> LanguageModel:
        """The back end stays open, so that a local model is not loaded anew for each trial."""
        settings = model_settings(llm)
        if self._model is None or self._model[0] != settings:
            self._close_model()
            self._model = (settings, backend_of(settings))
        return LanguageModel(*self._model)

    def close(self) -> None:
        self._close_model()
        self._close_browser()
        self.drop_devices()

    def _close_model(self) -> None:
        if self._model:
            self._model[1].close()
            self._model = None

    def _close_browser(self) -> None:
        if self._browser:
            self._browser.close()
            self._browser = None


def _launch(name: str) -> "Browser":
    if name == "firefox":
        from guisweep_workers.drivers.web.firefox.browser import Firefox

        return Firefox()
    from guisweep_workers.drivers.web.chromium.browser import Chromium

    return Chromium()
