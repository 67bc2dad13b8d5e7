"""Scrolls through a page or a box, and lets it load what comes into view."""

from guisweep_workers.drivers.web.acting.page import Page
from guisweep_workers.drivers.web.acting.slow_timers import SlowTimers

MAX_SCREENFULS = 60
MAX_SIMILAR_LOADS = 8  # in a row that bring only more of the same, as an endless feed does
_FRAMES = 3  # for a wheel's scroll events, and the observers that follow them


def scroll_through(page: Page, locator: str, slow_timers: SlowTimers) -> bool:
    """Scroll to the end, or until a new kind of control would leave the DOM again."""
    plan, traffic = page.ask("wheelPlan", locator), page.profile.traffic
    if not plan:
        return False
    known, new_kinds, loads = set(page.ask("kinds") or ()), set[str](), 0
    across, down = plan["direction"]
    if down:
        x, y = plan["point"]
        page.window.wheel(x, y, plan["distance"])
    for screenful in range(MAX_SCREENFULS):
        changes = traffic.changes
        traffic.forget_repeats()  # Each batch of a feed is the same request, and yet no poll.
        has_reacted = not screenful or page.ask("scrollOn", locator, [across, down])
        is_at_end = has_reacted is None and changes == traffic.changes
        if loads >= MAX_SIMILAR_LOADS or (is_at_end and not slow_timers.await_next_batch()):
            break
        if has_reacted is False and changes == traffic.changes:
            continue
        page.settle(frames=0 if screenful else _FRAMES)
        kinds = set(page.ask("kinds") or ())
        if new_kinds - kinds:
            page.ask("scrollOn", locator, [-across, -down])
            break
        if has_loaded := page.ask("hasGrown", locator):
            slow_timers.note_batch()
        elif has_reacted is None:
            break
        loads = 0 if kinds - known - new_kinds else loads + bool(has_loaded)
        new_kinds |= kinds - known
    return True
