"""Times a whole step of `tool=random` against plain Selenium's `click()` and one script.

python benchmarks/step.py
"""

import random
import statistics
import sys
import time
from contextlib import closing
from pathlib import Path

from pages import serving
from selenium.webdriver import Remote

from guisweep_workers.core.trial import Budget, Component
from guisweep_workers.drivers.web.chromium.browser import start_selenium
from guisweep_workers.drivers.web.launch import BrowserProcess
from guisweep_workers.entry.resources import ActorResources
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.random import RandomTool

ROUNDS = 5
STEPS = 100
READ_ALL = Path(__file__).with_name("site").joinpath("read_all.js").read_text()


def our_step(resources: ActorResources, url: str) -> float:
    """With the defaults of `--url`, so JavaScript coverage is on."""
    with (
        closing(resources.open(Component("page", {"url": url}), "chromium")) as driver,
        Exploration(driver, Budget(steps=STEPS)) as exploration,
    ):
        RandomTool().run(exploration)
        seconds = exploration.seconds
    return seconds / STEPS


def plain_step(selenium: Remote, url: str) -> float:
    selenium.get(url)
    elements = selenium.find_elements("css selector", "button, a, span")
    chosen = random.Random(0).choices(elements, k=STEPS)
    started = time.monotonic()
    for element in chosen:
        element.click()
        selenium.execute_script(READ_ALL)
    return (time.monotonic() - started) / STEPS


def main() -> None:
    with (
        serving() as site,
        closing(ActorResources()) as resources,
        closing(BrowserProcess()) as launch,
    ):
        selenium = start_selenium(launch)
        small, large = (f"{site}/elements.html?elements={count}" for count in (200, 2000))
        rounds = [
            (plain_step(selenium, small), our_step(resources, small), our_step(resources, large))
            for _ in range(ROUNDS)
        ]
    plain, ours, tenfold = (statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"plain Selenium, 200 elements  {1000 * plain:6.1f} ms")
    share, growth = f"{ours / plain:.2f} of it", f"{tenfold / ours:.1f} times"
    print(f"guisweep, 200 elements        {1000 * ours:6.1f} ms  {share} (at most 0.33)")
    print(f"guisweep, 2,000 elements      {1000 * tenfold:6.1f} ms  {growth} (at most 10)")
    sys.exit(ours > plain / 3 or tenfold > 10 * ours)


if __name__ == "__main__":
    main()
