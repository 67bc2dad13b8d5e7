"""Tells the requests that an app's pages offer from those that a tool has made by hand."""

from guisweep_workers.core.model import Action
from guisweep_workers.core.recent import Recent
from guisweep_workers.core.requests import (
    Call,
    Document,
    Form,
    Pair,
    method_and_url,
    query_pairs,
    values_by_name,
)

_MAX_LINKS, _MAX_TARGETS, _MAX_CALLS, _MAX_PAIRS = 30_000, 1500, 2000, 5000
_MAX_FORMS = 12  # with one target


class Offers:
    """The links and forms in the responses to offered requests, and the browser's own calls.

    The response to a hand-made request offers nothing, since its links may repeat that input.
    """

    def __init__(self) -> None:
        self.links = Recent[str, str](
            _MAX_LINKS
        )  # each with its page, or "" if nothing links there
        self._forms = Recent[tuple[str, str], tuple[Form, ...]](_MAX_TARGETS)  # by method and URL
        self._calls = Recent[int, None](_MAX_CALLS)  # hashes
        self._scripted = Recent[Pair, None](_MAX_PAIRS)  # form values that the browser has sent

    def note_call(self, call: Call) -> None:
        self._calls[hash(call.request)] = None
        self._scripted.update(dict.fromkeys(call.request.fields))

    def note_document(self, document: Document, page: str) -> None:
        """`page` is the document's URL if that opens it, or else the page that led to it."""
        self.links[page] = self.links.get(page, "")
        for url in (*document.links, *document.scripts):
            self.links[url] = self.links.get(url) or page
        for form in document.forms:
            known = self._forms.get((form.method, form.url), ())
            others = [other for other in known if _identity(other) != _identity(form)]
            self._forms[form.method, form.url] = (*others[1 - _MAX_FORMS :], form)

    def has(self, request: Action) -> bool:
        """Say whether a user can make the browser send this request."""
        method, url = method_and_url(request)
        if hash(request) in self._calls or (method == "GET" and url in self.links):
            return True
        if request.value is not None:
            return False
        pairs = query_pairs(url) if method == "GET" else request.fields
        key = method, url.partition("?")[0] if method == "GET" else url
        if forms := self._forms.get(key, ()):
            self._forms.move_to_end(key)
        return any(form.admits(pairs, self._scripted) for form in reversed(forms))

    def changes_excluded_field(self, request: Action) -> bool:
        method, url = method_and_url(request)
        forms = self._forms.get((method, url.partition("?")[0] if method == "GET" else url), ())
        excluded = [field for form in forms for field in form.fields if field.is_excluded]
        sent = values_by_name((*query_pairs(url), *request.fields)) if excluded else {}
        usual = {(field.field.name, value) for field in excluded for value in field.values}
        names = {field.field.name for field in excluded}
        return any((name, value) not in usual for name in names for value in sent.get(name, ()))


def _identity(form: Form) -> tuple[object, ...]:
    """Return what tells apart the forms of one target, such as those of a list's rows."""
    return tuple((f.field.name, f.values * (f.field.type == "hidden")) for f in form.fields)
