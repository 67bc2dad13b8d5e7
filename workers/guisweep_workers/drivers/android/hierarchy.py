"""Reads a dump of the view hierarchy, and finds a locator's node in it.

Exported tests hold a copy of this file, so it imports only the standard library.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree import ElementTree

MAX_DEPTH = 200
MAX_LABEL = 60
# Half an emoji, or a control character, as itself or as a character reference.
_NOT_XML = re.compile(
    "[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]|&#(?:x([0-9a-fA-F]{1,8})|([0-9]{1,9}));"
)
_LOCATOR = re.compile(
    r'(?P<tag>[\w$]*)(?:#(?P<id>[\w.-]+))?(?::text\((?P<text>".*")\))?(?::nth\((?P<nth>\d{1,6})\))?'
)
_FIELDS = ("EditText", "AutoCompleteTextView", "SearchAutoComplete")
_LISTS = ("ListView", "GridView", "RecyclerView")


@dataclass(eq=False)
class Node:
    attributes: dict[str, str]
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.package = self.attributes.get("package", "")
        self.tag = re.sub(r"[^\w$]", "", self.attributes.get("class", "").rpartition(".")[2])
        self.id = re.sub(r"[^\w.-]", "_", self.attributes.get("resource-id", "").rpartition("/")[2])
        numbers = [int(n) for n in re.findall(r"-?\d{1,9}", self.attributes.get("bounds", ""))]
        self.left, self.top, self.right, self.bottom = numbers if len(numbers) == 4 else [0] * 4

    def has(self, flag: str) -> bool:
        return self.attributes.get(flag) == "true"

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def is_shown(self) -> bool:
        hidden = "false" in (self.attributes.get(name) for name in ("visible-to-user", "displayed"))
        return self.right > self.left and self.bottom > self.top and not hidden

    @property
    def is_field(self) -> bool:
        return self.tag.endswith(_FIELDS)

    @property
    def is_list(self) -> bool:
        return self.tag.endswith(_LISTS)

    def takes(self, flag: str) -> bool:
        """An old list has the flags, while it is its rows that are pressed."""
        owner = self.parent if self.parent and self.parent.is_list else self
        return (self.has(flag) or owner.has(flag)) and not self.is_list

    @property
    def is_control(self) -> bool:
        pressed = self.takes("clickable") or self.takes("long-clickable") or self.has("checkable")
        return pressed or self.is_field

    @property
    def own_text(self) -> str:
        """What is typed into a field does not name it."""
        names = ("hint", "content-desc") if self.is_field else ("text", "content-desc")
        text = next(filter(None, (self.attributes.get(name, "").strip() for name in names)), "")
        return " ".join(text.split())

    @property
    def label(self) -> str:
        """A row or a tab is known by the first text inside it."""
        nodes = self.walk() if self.is_control else [self]
        return next(filter(None, (node.own_text for node in nodes)), "")

    def point(self, across: float = 0.5, down: float = 0.5) -> tuple[int, int]:
        # uiautomator2 takes a number below 1 for a share of the screen.
        x = self.left + (self.right - self.left) * across
        return max(int(x), 1), max(int(self.top + (self.bottom - self.top) * down), 1)


def parse_windows(xml: str) -> list[Node]:
    """The root of each window. None if the dump is empty or broken."""
    if "<!DOCTYPE" in xml:
        return []
    try:
        root = ElementTree.fromstring(_NOT_XML.sub(_legal, xml).lstrip("\ufeff \r\n\t").encode())
        return [_node(element, None, 0) for element in root]
    except (ElementTree.ParseError, LookupError, ValueError):
        return []


def nodes_of(windows: list[Node], package: str) -> list[Node]:
    """Those of the app, and so neither the system's bars nor the keyboard."""
    return [
        node
        for window in windows
        if window.package == package
        for node in window.walk()
        if node.is_shown
    ]


def is_locator(text: str) -> bool:
    return _parts(text) is not None


def locate(nodes: list[Node], locator: str) -> Node | None:
    """`Button#save:text("Save"):nth(2)`, of which any part may be left out."""
    if (parts := _parts(locator)) is None:
        return None
    tag, name, text, nth = parts
    found = [
        node
        for node in nodes
        if tag in ("", node.tag)
        and name in ("", node.id)
        and (text is None or text == node.label[:MAX_LABEL])
    ]
    return found[nth - 1] if 0 < nth <= len(found) else None


def _parts(locator: str) -> tuple[str, str, str | None, int] | None:
    if not locator or not (match := _LOCATOR.fullmatch(locator)):
        return None
    try:
        text = json.loads(match["text"])[:MAX_LABEL] if match["text"] else None
    except ValueError:
        return None
    return match["tag"], match["id"] or "", text, int(match["nth"] or 1)


def _legal(match: re.Match[str]) -> str:
    code = int(match[1], 16) if match[1] else int(match[2] or 0)
    return match[0] if code <= 0x10FFFF and not _NOT_XML.match(chr(code)) else ""


def _node(element: ElementTree.Element, parent: Node | None, depth: int) -> Node:
    node = Node(dict(element.attrib), parent)
    if depth < MAX_DEPTH:
        node.children = [_node(child, node, depth + 1) for child in element]
    return node
