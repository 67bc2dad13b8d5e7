"""Makes a `Document` of a response: of its HTML, its JSON or its script."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from html import unescape
from itertools import islice
from string import ascii_letters, digits
from urllib.parse import urljoin

import lxml.html
from cssselect import SelectorError
from lxml import etree
from lxml.cssselect import CSSSelector

from guisweep_workers.core.normalizing import MARK
from guisweep_workers.core.requests import Document, Pair, query_pairs
from guisweep_workers.core.secrets import MASK, REFERENCE, Secrets
from guisweep_workers.core.words import LOG_OUT, plain_word_set
from guisweep_workers.drivers.web.bare.html_forms import read_forms
from guisweep_workers.drivers.web.bare.tokens import Tokens
from guisweep_workers.drivers.web.url_scope import UrlScope, url_path

_MAX_LINKS, _MAX_FORMS, _MAX_VALUES, _MAX_EXAMPLES, _MAX_TEXT = 1000, 60, 200, 20, 400
_MAX_DEPTH, _MAX_ERROR_TEXT = 6, 20_000
_NOT_SHOWN = re.compile(r"<[^<>]*>|\\u[\da-f]{4}|\\n")  # tags, and the escapes of JSON
_MARKS = etree.XPath("//@class | //@name | //script/@src", smart_strings=False)
_INLINE_SCRIPTS = etree.XPath("//script[not(contains(@type, 'json'))]/text()", smart_strings=False)
_ERROR_CLASS = re.compile(r"error|invalid|(alert|text|is)-danger", re.IGNORECASE)
_WITHOUT_DIGITS = str.maketrans("", "", digits)
_WITHOUT_WORDS = str.maketrans("", "", f"{ascii_letters}{digits} _-.,:/+=")
_EXTENSIONS = re.compile(r":text\(|:nth\(| >>> ")
_ROUTE = re.compile(
    r"""(?:["'`](?=/)|(?:url: ?|fetch\()["'`])(/?[a-z][\w-]+(?:/[\w-]+)*/?)["'`?]"""
)
_PARAMETER = re.compile(r"""["'`/\w][?&]([A-Za-z_@][\w-]{1,30})=(?=["'`$])""")


class DocumentReader:
    """Reads responses, and leaves out what the app file excludes.

    Without `offers`, a document has no links and no forms, as only a rendered page can show which
    of them are safe.
    """

    def __init__(
        self,
        scope: UrlScope,
        secrets: Secrets,
        tokens: Tokens,
        excluded: Sequence[str],
        *,
        avoids_logout: bool,
        offers: bool,
    ) -> None:
        self._scope, self._secrets, self._tokens = scope, secrets, tokens
        self._avoids_logout, self._offers = avoids_logout, offers
        self._url = lru_cache(maxsize=16_384)(self._checked_url)
        self._excluded: list[CSSSelector] = []
        try:
            # Without its extensions, a locator excludes more, and never less.
            plain = (_EXTENSIONS.split(locator)[0] or "*" for locator in excluded)
            self._excluded = [CSSSelector(css, translator="html") for css in plain]
        except SelectorError:
            self._offers = False

    def read(self, url: str, status: int, media_type: str, text: str) -> Document:
        document = self._read(url, status, media_type, text)
        if status < 500:
            return document
        shown = self._secrets.hide(unescape(_NOT_SHOWN.sub(" ", text[:_MAX_ERROR_TEXT])))
        return replace(document, error_words=plain_word_set(shown))

    def _read(self, url: str, status: int, media_type: str, text: str) -> Document:
        shown = self._secrets.hide_name(url_path(url))
        with suppress(etree.ParserError, ValueError, RecursionError):
            if "html" in media_type:
                return self._html(url, shown, status, text)
            if "json" in media_type:
                return self._json(shown, status, text)
            if "javascript" in media_type and self._offers:
                return self._script(shown, status, text)
        return Document(shown, status, layout=frozenset([media_type]))

    def _html(self, url: str, shown: str, status: int, text: str) -> Document:
        parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True)
        root = lxml.html.document_fromstring(text.encode(), parser)
        base = urljoin(url, next(iter(root.xpath("//base/@href")), ""))
        marks, scripts = set(_MARKS(root)), root.xpath("//script/@src", smart_strings=False)
        layout = set(" ".join(marks).translate(_WITHOUT_DIGITS).split())
        # Input that breaks out of a script's string changes its punctuation.
        layout.update("\n".join(_INLINE_SCRIPTS(root)).translate(_WITHOUT_WORDS).split("\n"))
        etree.strip_elements(root, "script", "style", "template", "noscript", with_tail=False)
        layout.update(element.tag for element in root.iter(etree.Element))
        excluded = {e for css in self._excluded for found in css(root) for e in found.iter()}

        def resolve(address: str, label: str = "") -> str:
            is_logout = self._avoids_logout and len(label) < 30 and LOG_OUT.search(label)
            return "" if is_logout else self._resolved(base if address else url, address)

        anchors = (a for a in root.iter("a", "area") if a.get("href") and a not in excluded)
        links = (resolve(a.get("href"), a.text_content().strip()) for a in anchors)
        forms = list(islice(read_forms(root, excluded, resolve, self._tokens.masked), _MAX_FORMS))
        for meta in root.iterfind(".//meta[@name][@content]"):
            self._tokens.masked("", meta.get("name"), meta.get("content"))
        errors = (
            element.text_content()
            for mark in filter(_ERROR_CLASS.search, marks)
            for element in root.xpath("//*[@class=$mark][not(@hidden)]", mark=mark)
        )
        examples = (element.text_content() for element in root.iter("pre", "code", "kbd", "tt"))
        return Document(
            shown,
            status,
            is_html=True,
            layout=frozenset(part for part in layout if MARK not in part),
            content=hash(root.text_content()),
            errors=frozenset(self._texts(" ".join(error.split())[:200] for error in errors)),
            links=tuple(filter(None, dict.fromkeys(islice(links, _MAX_LINKS * self._offers)))),
            forms=tuple(forms) * self._offers,
            scripts=tuple(filter(None, map(resolve, scripts))) * self._offers,
            examples=self._texts(example.strip() for example in examples),
            has_password_field=root.find(".//input[@type='password']") is not None,
        )

    def _json(self, shown: str, status: int, text: str) -> Document:
        leaves = list(islice(_leaves("", json.loads(text), _MAX_DEPTH), _MAX_VALUES))
        # The keys of a mapping by id are data.
        layout = {
            name for name, _ in leaves if name.replace("_", "").isalpha() and MARK not in name
        }
        values = (pair for pair in leaves if len(pair[1]) < 60 and self._is_plain(*pair))
        return Document(shown, status, False, frozenset(layout), hash(text), values=tuple(values))

    def _script(self, shown: str, status: int, text: str) -> Document:
        routes = islice(dict.fromkeys(_ROUTE.findall(text)), _MAX_VALUES)
        links = filter(None, (self._resolved(f"{self._scope.home}/", route) for route in routes))
        names = islice(dict.fromkeys(_PARAMETER.findall(text)), _MAX_VALUES)
        return Document(shown, status, links=tuple(links), values=tuple((n, "") for n in names))

    def _texts(self, texts: Iterator[str]) -> tuple[str, ...]:
        short = (text for text in texts if 1 < len(text) <= _MAX_TEXT)
        return tuple(
            t for t in dict.fromkeys(islice(short, _MAX_EXAMPLES)) if self._is_plain("", t)
        )

    def _is_plain(self, name: str, text: str) -> bool:
        """Say whether a text has no secret, so that a tool may type it anywhere."""
        return self._tokens.masked("", name, text) == text and self._secrets.hide(name) == name

    def _resolved(self, base: str, address: str) -> str:
        # Most links do not depend on their page, and so are looked up once for all pages.
        is_absolute = address.startswith(("/", "http://", "https://"))
        url, tokens = self._url(self._scope.home if is_absolute else base, address.strip())
        for name, value in tokens:
            self._tokens.masked(url.partition("?")[0], name, value)
        return url

    def _checked_url(self, base: str, address: str) -> tuple[str, tuple[Pair, ...]]:
        """Return a URL as a tool sees it, or "" if it is off limits, and the tokens in it."""
        try:
            url = urljoin(base, address).partition("#")[0]
        except ValueError:
            return "", ()
        if not self._scope.explores(url) or REFERENCE.search(url):
            return "", ()
        path = url_path(url)
        if self._avoids_logout and LOG_OUT.search(path):
            return "", ()
        shown = self._secrets.hide_name(path)
        masked = (
            {name for name, value in query_pairs(shown) if MASK in value} if MASK in shown else ()
        )
        return shown, tuple(
            pair for pair in query_pairs(path) if pair[0] in masked
        ) if masked else ()


def _leaves(name: str, value: object, depth: int) -> Iterator[Pair]:
    if isinstance(value, dict) and depth:
        for key, item in value.items():
            yield from _leaves(key, item, depth - 1)
    elif isinstance(value, list) and depth:
        for item in value[:10]:
            yield from _leaves(name, item, depth - 1)
    elif isinstance(value, str | int | float):
        yield name, (value if isinstance(value, str) else json.dumps(value))
