"""Polling and retrying, on top of tenacity."""

import logging
import operator
from collections.abc import Callable
from typing import Any, TypeVar

import tenacity

T = TypeVar("T")


def wait_until(condition: Callable[[], T], seconds: float, pause: float = 0.02) -> T:
    """Call `condition` until its result is true or `seconds` have passed. Return the last one."""
    return tenacity.Retrying(
        retry=tenacity.retry_if_result(operator.not_),
        stop=tenacity.stop_after_delay(seconds),
        wait=tenacity.wait_fixed(pause),
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )(condition)


def retrying(
    errors: type[Exception] | tuple[type[Exception], ...],
    log: logging.Logger,
    what: str,
    recover: Callable[[Any], object] = lambda error: None,
    **policy: Any,
) -> tenacity.Retrying:
    """Make a caller that tries again after `errors`, and raises the last when `policy` stops it.

    Before each new try, it logs why and gives the error to `recover`.
    """

    def before_sleep(state: tenacity.RetryCallState) -> None:
        error = state.outcome and state.outcome.exception()
        log.info("Retrying %s in %.2g s, after: %s", what, state.upcoming_sleep, error)
        recover(error)

    retry = tenacity.retry_if_exception_type(errors)
    return tenacity.Retrying(retry=retry, before_sleep=before_sleep, reraise=True, **policy)
