"""Describes each choice by numbers that mean the same in any app."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from guisweep_workers.core.model import Action, Kind, Widget
from guisweep_workers.core.normalizing import WILDCARD, has_typed_input
from guisweep_workers.core.words import plain_words
from guisweep_workers.referee.perception.sources import is_control_tag
from guisweep_workers.referee.states import url_route
from guisweep_workers.tools.app_model.choices import Choice
from guisweep_workers.tools.app_model.costs import OVERHEAD_SECONDS
from guisweep_workers.tools.app_model.keys import ActionKeys, follows_link, query_pairs, url_parts
from guisweep_workers.tools.app_model.model import AppModel, Stage
from guisweep_workers.tools.app_model.running_mean import RunningMean

# A stored policy depends on all of these, and on the order of the features.
WORDS, VOCABULARY = 4, 4096  # a row ends with this many word hashes; 0 means no word
_KINDS = (
    *((Kind.SUBMIT,), (Kind.TYPE, Kind.PASTE), (Kind.SELECT,), (Kind.ENTER,)),
    (Kind.UPLOAD, Kind.DROP),
    *((kind,) for kind in (Kind.DRAG, Kind.DRAW, Kind.HOVER, Kind.DOUBLE_CLICK)),
    (Kind.KEY, Kind.PRESS),
    *((kind,) for kind in (Kind.BACK, Kind.RESET, Kind.ESCAPE, Kind.GOTO)),
    (Kind.CLICK, Kind.MENU),
    (Kind.RIGHT_CLICK, Kind.LONG_CLICK),
    (Kind.SCROLL, Kind.SCROLL_UP, Kind.SWIPE_LEFT, Kind.SWIPE_RIGHT, Kind.ROTATE),
)
_WIDGET_COUNT, _LINK_COUNT, _HISTORY_COUNT = 13, 5, 24
# The first number is 1 in every used row.
NUMBERS = 1 + _HISTORY_COUNT + len(_KINDS) + _WIDGET_COUNT + _LINK_COUNT
ESTIMATES = slice(1, 2)
ACTION_COLUMNS = slice(1 + _HISTORY_COUNT, None)  # what the action is, and not its history
_NO_TRIES = RunningMean()
_MIN_MEAN, _MIN_RATE = 0.005, 1e-5


def rows(
    choices: Sequence[Choice], sizes: Counter[str], model: AppModel, *, bit: bool
) -> NDArray[np.float32]:
    """Return a row for each choice. `sizes` counts each group's choices, with or without a row."""
    appeared, by_group = set(model.appeared), {}
    table = []
    for choice in choices:
        *_, group, name = choice.keys
        stage = model.stage(name)
        if (stage, group) not in by_group:
            by_group[stage, group] = _group_features(model, stage, choice.keys, sizes[group])
        table.append(
            (
                1.0,
                *_estimates(choice, model),
                *by_group[stage, group],
                *_name_features(choice, stage, model),
                name in appeared,
                not (bit and choice.widget) or choice.kind is Kind.GOTO or choice.widget.clickable,
                *_url_features(choice, model),
                *_action_features(choice.actions[0], choice.widget),
            )
        )
    return np.array(table, dtype=np.float32)


def _estimates(choice: Choice, model: AppModel) -> tuple[float, ...]:
    """Return the logarithms of the expected reward per second, and of the expected cost."""
    mean = model.expected_reward(choice.keys)
    cost = model.costs.estimate(choice) / (model.costs.typical_seconds + OVERHEAD_SECONDS)
    # With a higher floor, the fastest exhausted action would be repeated for ever.
    return math.log(mean / cost + _MIN_RATE) + 2, math.log(cost)


def _group_features(
    model: AppModel, stage: Stage, keys: ActionKeys, size: int
) -> tuple[float, ...]:
    """Return ten numbers about the past results of similar actions."""
    means = (model.mean_reward(stage, keys[:count]) for count in (0, 2, 3))
    return (
        *(stage == other for other in Stage),
        *(math.log(mean + _MIN_MEAN) / 2 + 1 for mean in means),
        _scaled(model.tries[keys.role]),
        _scaled(model.tries[keys.group]),
        _scaled(size - 1),
    )


def _name_features(choice: Choice, stage: Stage, model: AppModel) -> tuple[float, ...]:
    """Return seven numbers about the past results of this action."""
    name = choice.keys.name
    revealed = model.revealed_by(name)
    untried = [model.known[other] for other in revealed if not model.tries[other]]
    return (
        _scaled(model.tries[name]),
        model.rewards.get((Stage.UNTRIED, name), _NO_TRIES).mean(0, 0.01),
        model.rewards.get((stage, name), _NO_TRIES).mean(0, 0.01),
        _scaled(model.offers[name]),
        _scaled(len(untried)),
        _scaled(len(revealed) - len(untried)),
        any(keys.kind == Kind.SUBMIT for keys in untried),
    )


def _url_features(choice: Choice, model: AppModel) -> tuple[float, ...]:
    """Return three numbers about how a link's URL differs from those already opened."""
    if not (choice.url and choice.widget):
        return (0, 0, 0)
    route, parts = url_route(choice.widget.link)[0], url_parts(choice.widget.link)
    unseen = sum(part not in model.links.opened_parts for part in parts)
    last_is_new = bool(parts) and parts[-1] not in model.links.opened_parts
    return (route not in model.novelty.widgets.routes, _scaled(unseen), last_is_new)


@lru_cache(maxsize=32_768)
def _action_features(action: Action, widget: Widget | None) -> tuple[float, ...]:
    kinds = (action.kind in group for group in _KINDS)
    if widget is None:
        return (*kinds, *[0] * (_WIDGET_COUNT + _LINK_COUNT + WORDS))
    is_link = action.kind is Kind.GOTO or follows_link(action, widget)
    widget_features = (
        action.dismiss,
        is_control_tag(widget.tag),
        widget.tag == "a",
        bool(widget.form),
        widget.posts,
        bool(widget.input),
        bool(widget.input and widget.input.type in ("checkbox", "radio")),
        bool(widget.input and widget.input.options),
        widget.repeated,
        widget.salient,
        has_typed_input(widget.text),
        _scaled(len(widget.text)),
        _scaled(len(widget.actions)),
    )
    route, is_record = url_route(widget.link)
    depth, parameters = route.count("/"), len(query_pairs(widget.link))
    link_features = (1, is_record, route.endswith(WILDCARD), _scaled(depth), _scaled(parameters))
    link = link_features if is_link else [0] * _LINK_COUNT
    return (*kinds, *widget_features, *link, *_words(widget, route))


def _words(widget: Widget, route: str) -> list[int]:
    """Hash the first words of a widget's text, and the last of its URL or its locator."""
    text = plain_words(widget.text[:40]).split()[: WORDS // 2]
    named = [word for word in plain_words(route or widget.locator).split() if word.isalpha()]
    words = (*text, *named[-WORDS // 2 :])
    hashes = [1 + crc32(word.encode()) % (VOCABULARY - 1) for word in words]
    return hashes + [0] * (WORDS - len(hashes))


def _scaled(count: float) -> float:
    return math.log1p(count) / 3
