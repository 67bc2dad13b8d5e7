"""Describes a candidate by numbers that mean the same in any app. Priors store their names."""

from functools import lru_cache
from math import log, log1p

from guisweep_workers.core.dialog_forms import may_submit
from guisweep_workers.core.model import Action, Field, Kind, Widget
from guisweep_workers.core.normalizing import WILDCARD, has_typed_input
from guisweep_workers.core.words import word_meanings
from guisweep_workers.referee.perception.sources import is_control_tag
from guisweep_workers.referee.states import url_route
from guisweep_workers.tools.app_model.keys import query_pairs, url_parts
from guisweep_workers.tools.app_model.model import Stage
from guisweep_workers.tools.app_model.similarity import new_url_parts
from guisweep_workers.tools.forms.controls import is_typed
from guisweep_workers.tools.scout.frontier import Candidate
from guisweep_workers.tools.scout.history import History

Features = dict[str, float]
_REPEAT_FEATURES = ("tries", "unpaid tries")
_MIN_MEAN = 0.02


def candidate_features(candidate: Candidate, history: History) -> tuple[str, Features]:
    """Return a candidate's family, which selects the weights, and its features."""
    stage, choice = candidate.stage, candidate.choice
    features = _history_features(candidate, stage, history)
    if candidate.url:
        features |= _url_features(candidate.url) | _link_features(candidate, history)
    else:
        features |= _action_features(choice.actions[0], choice.widget)
        features |= _control_features(candidate, history)
        if candidate.fields:
            features |= _form_features(choice.kind, candidate.fields)
    if choice.widget:
        features |= _widget_features(choice.widget)
    if stage is Stage.UNTRIED:
        return "new link" if candidate.url else "new control", features
    features |= _repeat_features(candidate, stage, history)
    if candidate.options or (candidate.form and candidate.form.next_share):
        # Each such try has different input, so it predicts less about the next.
        features |= {f"{name} of other input": features.pop(name) for name in _REPEAT_FEATURES}
        return "planned input", features
    if candidate.url:
        return "tried link", features
    return "tried control" if candidate.tries else "control tried elsewhere", features


def _history_features(candidate: Candidate, stage: Stage, history: History) -> Features:
    """Describe the rewards of similar actions, each relative to a more general level."""
    model, keys, steps = history.model, candidate.choice.keys, history.exploration.rendered_steps
    overall, by_role, by_group = (_log_reward(history, stage, keys[:count]) for count in (0, 2, 3))
    batch, features = candidate.batch, {}
    for name, key in candidate.similarity_keys.items():
        features[f"reward of its {name}"] = _log_reward(history, stage, (key,)) - overall
        features[f"tries of its {name}"] = log1p(model.tries[key]) / 2
    if not candidate.tries:
        by_batch = batch.rewards.mean(model.mean_reward(stage, ()), 2)
        features["reward of its batch"] = log(by_batch + _MIN_MEAN) - overall
        features["tries of its batch"] = log1p(batch.rewards.count) / 2
    return features | {
        "bias": 1,
        "steps so far": log1p(min(steps, 500) / 10),
        "reward of all": overall + 1,
        "reward of its role": by_role - overall,
        "reward of its group": by_group - by_role,
        "tries of its role": log1p(model.tries[keys.role]) / 2,
        "tries of its group": log1p(model.tries[keys.group]),
        "just appeared": batch.step == steps,
        f"appeared {batch.appearance}": 1,
        f"just appeared {batch.appearance}": batch.step == steps,
        "steps since it appeared": log1p(min(steps - batch.step, 200)) / 2,
        "size of its batch": log(max(batch.size, 1)) / 2,
        "steps from a page": log1p(min(batch.depth, 4)),
        "appeared after a write": candidate.cause is not None,
        "just unlocked": candidate.cause is not None and batch.step == steps,
        "screens that offered it": log1p(model.offers[candidate.name]) / 2,
        "look-alikes": log(len(candidate.choice.actions)),
    }


def _link_features(candidate: Candidate, history: History) -> Features:
    model, parts = history.model, url_parts(candidate.url)
    unseen = len(new_url_parts(candidate.url, model.links.opened_parts))
    in_section = history.section_steps[candidate.route.partition("/")[0]]
    return {
        "new route": candidate.route not in model.novelty.widgets.routes,
        "new section": not in_section,
        "share of steps in its section": in_section / (history.exploration.rendered_steps + 10),
        "new parts": log1p(unseen),
        "share of new parts": unseen / len(parts),
        "new last segment": parts[-1] not in model.links.opened_parts,
        "nothing new": not unseen,
    }


def _control_features(candidate: Candidate, history: History) -> Features:
    model, keys, form = history.model, candidate.choice.keys, candidate.form
    widget, is_submit = candidate.choice.widget, candidate.choice.kind is Kind.SUBMIT
    writes = float(bool(widget and widget.posts))
    asks = max(writes, is_submit)
    confirms = bool(is_submit and widget and may_submit(widget))
    for key in keys[1:]:
        writes = rate.mean(writes, 1) if (rate := model.write_rates.get(key)) else writes
        asks = rate.mean(asks, 1) if (rate := model.request_rates.get(key)) else asks
    on_server = model.request_rates[""].mean(0.5, 4)
    share = form.next_share**0.5 if form else 0
    tries, routes = model.tries[keys.name], history.destinations.get(keys.name, ())
    return {
        "chance of a write": writes,
        "chance of a request": asks,
        "submit that confirms": confirms,
        "form of a dialog": confirms and candidate.batch.depth > 0,
        "share of steps with a request": on_server,
        "quiet where most steps ask": 3 * (1 - asks) * on_server,
        "planned input": share,
        "planned input that writes": share * writes,
        # The one select of a dialog is a list of commands, such as the formats of an export.
        "another choice": bool(form and form.plans_a_choice) / max(len(candidate.fields), 1),
        # A Next button leads to a new route each time, and a menu button to the same one.
        "routes that it led to": log1p(len(routes)),
        "routes for each try": len(routes) / max(tries, 1),
        "tries of its route": log1p(history.route_steps[candidate.route]) / 2,
    }


def _repeat_features(candidate: Candidate, stage: Stage, history: History) -> Features:
    model, keys, screen = history.model, candidate.choice.keys, history.model.screen
    first, form = model.rewards.get((Stage.UNTRIED, keys.name)), candidate.form
    is_here, tried_on = candidate in history.frontier.here, candidate.tried_on
    targets = [candidate.url] if candidate.url else [a.target for a in candidate.choice.actions]
    return {
        f"stage {stage.name.lower()}": 1,
        "tries": log1p(candidate.tries),
        "tries anywhere": log1p(model.tries[keys.name]),
        "its own reward": _log_reward(history, stage, keys) - _log_reward(history, stage, keys[:3]),
        "its first reward": first.mean(0, 0.01) if first else 0,
        "unpaid tries": -log(model.decay(keys.name, stage)),
        "steps since its try": log1p(
            min(history.exploration.rendered_steps - candidate.tried_at, 300)
        )
        / 2,
        "a write since its try": history.model.last_write_step > candidate.tried_at,
        "on a new state": is_here and screen.state not in tried_on,
        "on a new address": is_here and screen.url not in tried_on,
        "untried look-alike": not tried_on.issuperset(targets),
        "untried option": bool(candidate.options),
        "form was taken": bool(form and form.is_accepted),
        "same complaints": log1p(candidate.repeated_errors),
    }


@lru_cache(maxsize=8192)
def _url_features(url: str) -> Features:
    route, is_record = url_route(url)
    last = route.rpartition("/")[2]
    return {
        "has a query": bool(query_pairs(url)),
        "parameters": log1p(len(query_pairs(url))),
        "depth": log1p(route.count("/")),
        "about a record": is_record,
        "ends in an id": last == WILDCARD,
        "has an extension": "." in last,
    } | {f"address means {meaning}": 1 for meaning in word_meanings(last)}


@lru_cache(maxsize=8192)
def _action_features(action: Action, widget: Widget | None) -> Features:
    features: Features = {str(action.kind): 1, "dismisses": action.dismiss}
    if widget:
        where = "field" if widget.input else "button"
        features |= {
            f"{action.kind} on a {where}{' of a form' * bool(widget.form)}": 1,
            "posts": widget.posts,
            f"{action.kind} that posts": widget.posts,
            "control by its tag": is_control_tag(widget.tag),
            "anchor": widget.tag == "a",
            "box": bool(widget.input and widget.input.type in ("checkbox", "radio")),
            "other actions": log(max(len(widget.actions), 1)),
        }
    return features


@lru_cache(maxsize=8192)
def _form_features(kind: Kind, fields: tuple[Field, ...]) -> Features:
    types = {field.type for field in fields}
    features: Features = {
        "fields": log1p(min(len(fields), 20)) / 2,
        "a required field": any(field.required for field in fields),
        "a filled field": any(field.filled and is_typed(field) for field in fields),
    } | {f"a {name} field": 1 for name in types & {"textarea", "file", "password", "search"}}
    return {f"{kind} with {name}": value for name, value in features.items()}


@lru_cache(maxsize=8192)
def _widget_features(widget: Widget) -> Features:
    return {
        "in a list": widget.repeated,
        "salient": widget.salient,
        "has a handler": bool(widget.href),
        "our own text": has_typed_input(widget.text),
        "no text": not widget.text,
        "length of its text": log1p(len(widget.text)) / 3,
    } | {f"means {meaning}": 1 for meaning in word_meanings(widget.text[:40] or widget.locator)}


def _log_reward(history: History, stage: Stage, keys: tuple[str, ...]) -> float:
    return log(history.model.mean_reward(stage, keys) + _MIN_MEAN)
