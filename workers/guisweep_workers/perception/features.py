"""The signs in an element's markup that the classifier weighs."""

import re

from guisweep_workers.model import Markup
from guisweep_workers.perception.sources import CLICKABLE_TAGS

_WORD = re.compile(r"[A-Z]?[a-z]{2,}")
_NAMING = ("class", "id")
_TELLING = ("role", "type", "draggable", "contenteditable", "aria-disabled")


def features_of(markup: Markup) -> set[str]:
    """The text itself is left out: it is the app's data, and tied to one language."""
    tag = "custom" if "-" in markup.tag else markup.tag
    family = "native" if tag in CLICKABLE_TAGS else "plain"
    content = f"{'text' * bool(markup.text)}+{'children' * bool(markup.children)}"
    features = {family, f"tag={tag}", f"{family} holds {content}", f"{tag} holds {content}"}
    features.update(f"child={child}" for child in markup.children)
    if markup.cursor:
        features |= {f"cursor={markup.cursor}", f"{family} cursor={markup.cursor}"}
    for name, value in markup.attributes:
        features |= {f"has {name}", f"{tag} has {name}"}
        if re.match(r"on[a-z]|@|v-on|ng-click|x-on|hx-", name):
            features.add("has a handler")
        if name in _TELLING:
            features.add(f"{name}={value}")
        if name in _NAMING:
            features.update(f"word={word.lower()}" for word in _WORD.findall(value))
    for depth, parent in enumerate(markup.parents):
        parent_tag, _, classes = parent.partition(" ")
        features.add(f"parent{depth}={parent_tag}")
        if not depth:
            features.add(f"{tag} in {parent_tag}")
            features.update(f"parent word={word.lower()}" for word in _WORD.findall(classes))
    return features
