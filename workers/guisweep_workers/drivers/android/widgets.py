"""Makes a screen from the app's nodes."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from guisweep_workers.core.model import Action, Field, Kind, Markup, Screen, Widget
from guisweep_workers.core.normalizing import is_echo
from guisweep_workers.drivers.android.standalone import MAX_LABEL, Node

_ALWAYS = (Action(Kind.MENU), Action(Kind.ROTATE))
_FORM = "screen"  # Android has no forms, so the fields of a screen count as one.
_SHAPE_DEPTH = 4
_SIDEWAYS = ("ViewPager", "HorizontalScrollView", "Gallery")
_ANY_WAY = "View"  # all that Compose and Flutter say of what scrolls


def read_screen(
    activity: str, nodes: Sequence[Node], hide: Callable[[str], str], excluded: set[Node]
) -> tuple[Screen, dict[str, Node]]:
    """The screen, and the node behind each of its widgets."""
    has_fields = any(node.is_field and node not in excluded for node in nodes)
    widgets, behind = [], {}
    for node, locator in _named(nodes):
        if node in excluded:
            continue
        locator = hide(locator)
        kinds = list(_kinds(node, has_fields))
        behind[locator] = node
        widgets.append(
            Widget(
                locator,
                node.tag,
                hide(node.label),
                clickable=bool(kinds),
                actions=tuple(Action(kind, locator) for kind in kinds or [Kind.CLICK]),
                input=_field(node, hide) if node.is_field else None,
                form=_FORM if kinds and (node.is_field or Kind.SUBMIT in kinds) else "",
                shape=">".join(f"{n.tag}#{n.id}" for n in [node, *_above(node)][:_SHAPE_DEPTH]),
                repeated=any(map(_holds_rows, _above(node))),
                salient=node.has("selected"),
            )
        )
    return Screen(f"/{activity}", tuple(widgets), _ALWAYS), behind


def markup_of(node: Node, hide: Callable[[str], str]) -> Markup:
    """Describe a node as markup, without the flags that a clickability source must guess."""
    return Markup(
        node.tag,
        (("id", node.id),) if node.id else (),
        hide(node.own_text)[:MAX_LABEL],
        tuple(child.tag for child in node.children),
        tuple(above.tag for above in _above(node))[:_SHAPE_DEPTH],
    )


def _named(nodes: Sequence[Node]) -> Iterator[tuple[Node, str]]:
    """The nodes that a user can see or use, each under the first name that is its alone."""
    names = {node: _names(node) for node in nodes}
    counts = Counter(name for own in names.values() for name in own)
    seen: Counter[str] = Counter()
    for node, own in names.items():
        seen.update(own)
        if node.is_control or node.has("scrollable") or _is_content(node):
            # Our own input differs from one trial to the next.
            steady = [name for name in own if not is_echo(name)]
            alone = next((name for name in steady if counts[name] == 1), None)
            yield node, alone or f"{steady[0]}:nth({seen[steady[0]]})"


def _is_content(node: Node) -> bool:
    """Say no for what only describes its control in Compose: a field's label, a button's role."""
    is_role = node.tag == "Button" and not node.own_text and node.parent and node.parent.is_control
    is_part = is_role or any(above.is_field for above in _above(node))
    return not is_part and bool(node.own_text or not node.children)


def _holds_rows(node: Node) -> bool:
    return node.is_list or (node.tag == _ANY_WAY and node.has("scrollable"))


def _names(node: Node) -> list[str]:
    starts = [f"#{node.id}"] * bool(node.id) + [node.tag]
    label = node.label[:MAX_LABEL]
    text = f":text({json.dumps(label, ensure_ascii=False)})"
    worded = [start + text for start in starts] if label else []
    return [*starts[:-1], *worded, starts[-1]]


def _kinds(node: Node, has_fields: bool) -> Iterator[Kind]:
    if node.attributes.get("enabled") == "false":
        return
    if node.is_field:
        yield from (Kind.TYPE, Kind.ENTER)
        return
    if node.takes("clickable") or node.has("checkable"):
        yield Kind.CLICK
        if has_fields and node.is_button and not node.has("checkable"):
            yield Kind.SUBMIT
    if node.takes("long-clickable"):
        yield Kind.LONG_CLICK
    if node.parent and node.parent.tag.endswith("RecyclerView") and node is node.parent.children[0]:
        yield Kind.SWIPE_LEFT  # Nothing shows that rows can be swiped away, so the first is tried.
    if node.has("scrollable"):
        is_strip = node.right - node.left > 3 * (node.bottom - node.top)
        sideways = node.tag.endswith(_SIDEWAYS) or is_strip
        if not sideways:
            yield from (Kind.SCROLL, Kind.SCROLL_UP)
        if sideways or node.tag == _ANY_WAY:
            yield from (Kind.SWIPE_LEFT, Kind.SWIPE_RIGHT)


def _field(node: Node, hide: Callable[[str], str]) -> Field:
    """Describe a text field.

    An empty field gives its hint as its text. Before Android 8, the two look alike.
    """
    text, hint = node.attributes.get("text", ""), node.attributes.get("hint")
    return Field(
        type="password" if node.has("password") else "text",
        name=node.id,
        label=hide(node.label or ("" if node.has("password") else text)),
        filled=hint is not None and text not in ("", hint),
    )


def _above(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node
