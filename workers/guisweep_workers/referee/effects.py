"""Says whether a step has had any effect that can be seen from outside."""

from guisweep_workers.core.model import Screen, Step


def has_effect(before: Screen, step: Step) -> bool:
    """A step has one if it sends a request, causes a fault, or changes the URL or any widget."""
    after = step.screen
    if step.requests or step.faults or after.url != before.url:
        return True
    return after.widgets != before.widgets and _content(after) != _content(before)


def _content(screen: Screen) -> list[tuple[object, ...]]:
    return [
        (w.locator, w.text, w.shape, w.input and (w.input.value, w.input.filled))
        for w in screen.widgets
    ]
