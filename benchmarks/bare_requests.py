"""Compares scout's bare requests with plain HTTP, on server-rendered apps.

taskset -c 0 python benchmarks/bare_requests.py --scores benchmarks/scores/bare_requests.csv

Scout explores an app, and the time of its bursts is recorded, with all that it spends on choosing
and judging. Each GET that it sent is sent again at once by plain HTTP, with the same cookies and
its redirects, so that the app's data is the same for both.
"""

import argparse
import http.client
import time
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import quote, urljoin, urlsplit

import pandas as pd
from walk import shipped

from guisweep.cluster.hardware import describe_hardware
from guisweep_workers.core.loading import instantiate
from guisweep_workers.core.model import Action
from guisweep_workers.core.redaction import redacting
from guisweep_workers.core.requests import Reply, method_and_url
from guisweep_workers.core.trial import Budget
from guisweep_workers.drivers.web.driver import WebDriver
from guisweep_workers.entry.installing import install
from guisweep_workers.entry.resources import ActorResources
from guisweep_workers.referee.exploration import Exploration

APPS = ("datasette_0_55", "roundup_2_4_0", "oscar_3_2_2", "wagtail_5_2", "dokuwiki")


def plain_get(url: str, cookies: str) -> None:
    for _ in range(20):
        parts = urlsplit(url)
        with closing(http.client.HTTPConnection(parts.netloc, timeout=30)) as connection:
            target = quote(f"{parts.path}?{parts.query}".removesuffix("?"), "%/?&=+:@,;")
            connection.request("GET", target, headers={"Cookie": cookies, "Connection": "close"})
            response = connection.getresponse()
            response.read()
        following = urljoin(url, response.getheader("Location") or url)
        if following == url or urlsplit(following).netloc != parts.netloc:
            return
        url = following


class Compared(Exploration):
    """Times each bare GET from the end of the request before it, and then its plain repeat."""

    def begin(self, driver: WebDriver) -> None:
        self.driver, self.ended, self.cookies = driver, 0.0, ""
        self.ours = self.plain = self.count = 0.0

    def step(self, action: Action) -> Any:
        self.ended = 0.0
        return super().step(action)

    def send(self, request: Action, page: str) -> Reply:
        if not self.ended:
            jar = self.driver.session.page.window.cookies()
            self.cookies = "; ".join(f"{name}={value}" for name, value in jar.items())
        began, screen = self.ended or time.perf_counter(), self.screen
        reply = super().send(request, page)
        middle, (method, url) = time.perf_counter(), method_and_url(request)
        is_plain = method == "GET" and not request.headers and "***" not in url
        if is_plain and reply.document and reply.document.status and self.screen is screen:
            plain_get(
                urljoin(self.driver.app.url, self.driver.secrets.restore_name(url)), self.cookies
            )
            self.ours += middle - began
            self.plain, self.count = self.plain + time.perf_counter() - middle, self.count + 1
        self.ended = time.perf_counter()
        return reply


def measure(resources: ActorResources, name: str, seconds: float) -> dict[str, object]:
    install(app := shipped("app", name), print)
    with redacting(app) as redactor, closing(resources.open(app, "chromium")) as driver:
        assert isinstance(driver, WebDriver)
        listener = redactor.guard(lambda event: None)
        with Compared(driver, Budget(seconds=seconds), listener, seed=10, screenshots=0) as trial:
            trial.begin(driver)
            instantiate(shipped("tool", "scout"), "tool").run(trial)
    rates = {"guisweep": trial.count / trial.ours, "plain": trial.count / trial.plain}
    return {"app": name, "requests": trial.count, **rates, "ratio": trial.plain / trial.ours}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--apps", nargs="+", default=APPS)
    parser.add_argument("--seconds", type=float, default=45)
    parser.add_argument("--scores", type=Path)
    options = parser.parse_args()
    with closing(ActorResources()) as resources:
        table = pd.DataFrame(measure(resources, name, options.seconds) for name in options.apps)
    print(table.round(2).to_string(index=False))
    if options.scores:
        table.round(3).assign(machine=describe_hardware()).to_csv(options.scores, index=False)


if __name__ == "__main__":
    main()
