"""Infers the links, forms and error messages that a screen's markup does not declare."""

from dataclasses import replace
from functools import lru_cache

from guisweep_workers.core.dialog_forms import with_dialog_forms
from guisweep_workers.core.model import Kind, Screen, Step, Widget
from guisweep_workers.core.normalizing import mask_prose
from guisweep_workers.referee.states import url_route
from guisweep_workers.tools.forms.error_messages import is_error

_MAX_NOTICES = 2000


class ScreenReader:
    """Treats a link with a handler as a link, and a dialog as a form if `dialogs` is true.

    A warning that loads with its page, such as "No results", is a notice and not a form error.
    """

    def __init__(self, *, dialogs: bool) -> None:
        self._dialogs = dialogs
        self._notices: set[str] = set()

    def read_step(self, step: Step, before: Screen) -> Step:
        widget, after = before.find(step.action.target), step.screen
        if step.action.kind is Kind.SUBMIT or (widget and widget.form):
            only_reads = {request.method for request in step.requests} == {"GET"}
            is_new_page = only_reads and after.url != before.url
        else:
            is_loaded = step.action.kind in (Kind.GOTO, Kind.RESET, Kind.RESTART)
            is_new_page = is_loaded or url_route(after.url) != url_route(before.url)
        return replace(step, screen=self.read(after, is_new_page and not (widget and widget.posts)))

    def read(self, screen: Screen, is_new_page: bool = True) -> Screen:
        widgets = list(screen.widgets)
        if len(self._notices) > _MAX_NOTICES:
            self._notices.clear()
        for index, widget in enumerate(widgets):
            if (widget.complaint or is_error(widget)) and not widget.input:
                if is_new_page:
                    self._notices.add(mask_prose(widget.text))
                if mask_prose(widget.text) in self._notices:
                    widgets[index] = _as_plain_text(widget)
            if widget.href:
                widgets[index] = _as_link(widgets[index])
        screen = replace(screen, widgets=tuple(widgets))
        return with_dialog_forms(screen) if self._dialogs else screen


# These are cached because later caches recognise a widget by its identity.
@lru_cache(maxsize=8192)
def _as_link(widget: Widget) -> Widget:
    return replace(widget, link=widget.href)


@lru_cache(maxsize=8192)
def _as_plain_text(widget: Widget) -> Widget:
    return replace(widget, complaint=False, salient=False)
