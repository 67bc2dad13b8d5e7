"""Treats a dialog's fields and its button as a form, where the markup has none."""

from dataclasses import replace
from functools import lru_cache

from guisweep_workers.core.model import Action, Kind, Screen, Widget
from guisweep_workers.core.words import word_meanings

_MAX_REACH = 80  # how many widgets before a button may be its fields
_MAX_LABEL = 25
_SUBMIT_MEANINGS = frozenset(("confirm", "create", "edit", "next"))


def with_dialog_forms(screen: Screen) -> Screen:
    """Give each confirming button that has no form the fields that precede it.

    The button may be disabled, as many are until their fields are filled in.
    """
    widgets, start = list(screen.widgets), 0
    buttons = [(place, w) for place, w in enumerate(widgets) if may_submit(w)]
    sent = {w.form for w in widgets if w.posts} | {w.form for _, w in buttons}
    sent.discard("")
    senders, guessed = list[Widget](), set[str]()
    for place, button in buttons:
        near = range(max(start, place - _MAX_REACH), place)
        fields = [n for n in near if widgets[n].input and widgets[n].form not in sent]
        if fields and not button.form and _ends_a_dialog(widgets, place):
            guessed |= {widgets[n].form for n in fields} - {""}
            for number in (*fields, place):
                widgets[number] = _in_form(
                    widgets[number], f"dialog {place}", sends=number == place
                )
            senders.append(button)
            start = place
    if not senders:
        return screen
    # Other submit buttons were guessed for these fields, such as a help button.
    wrong = {Action(Kind.SUBMIT, w.locator) for w in screen.widgets if w.form in guessed}
    widgets = [_in_form(w, "", sends=False) if w.form in guessed else w for w in widgets]
    # A screen lists the actions of its clickable widgets only once the referee has seen it.
    listed = (b for b in senders if not b.clickable or {*b.actions} & {*screen.actions})
    actions = [action for action in screen.actions if action not in wrong]
    actions += [Action(Kind.SUBMIT, button.locator) for button in listed]
    return replace(screen, widgets=tuple(widgets), actions=tuple(actions))


def may_submit(widget: Widget) -> bool:
    is_button = widget.clickable or widget.shape.endswith(" disabled")
    if not is_button or widget.input or widget.link or len(widget.text) > _MAX_LABEL:
        return False
    meanings = word_meanings(widget.text)
    only_pages = {"next", "paging"} <= meanings
    return bool(meanings & _SUBMIT_MEANINGS) and not (only_pages or meanings & {"cancel", "delete"})


def _ends_a_dialog(widgets: list[Widget], place: int) -> bool:
    button, beside = widgets[place], widgets[max(place - 2, 0) : place + 3]
    has_cancel = any(w.clickable and "cancel" in word_meanings(w.text[:_MAX_LABEL]) for w in beside)
    confirms = not {"confirm", "next"}.isdisjoint(word_meanings(button.text))
    return has_cancel or (confirms and not button.repeated) or not button.clickable


@lru_cache(maxsize=8192)
def _in_form(widget: Widget, form: str, *, sends: bool) -> Widget:
    actions = [action for action in widget.actions if action.kind is not Kind.SUBMIT]
    actions += [Action(Kind.SUBMIT, widget.locator)] * (sends and widget.clickable)
    return replace(widget, form=form, actions=tuple(actions))
