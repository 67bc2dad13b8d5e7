"""Checks which tools can run with which apps and settings."""

from collections.abc import Iterable, Iterator

from guisweep.config.sweep import Variant
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.trial import is_model


def why_skipped(variant: Variant) -> str:
    """Return why the variant's tool cannot run on its app, or "" if it can."""
    tool, app, facts = variant.base.tool, variant.base.app, variant.tool_facts
    pair = f"{tool.name} on {app.name}"
    if variant.facts.kind not in facts.kinds:
        return f"{pair}: the tool takes only {', '.join(facts.kinds)} apps"
    if facts.key_conflict:
        return f"some trials of {tool.name}: {facts.key_conflict}"
    if facts.needs_model and not is_model(variant.base.llm):
        return f"the trials of {tool.name} that need a model, with llm=none"
    if facts.is_outside and variant.facts.needs_browser and variant.base.browser != "chromium":
        return f"{pair} in {variant.base.browser}: the tool attaches only to Chromium"
    if facts.needs_apk and not app.config.get("apk"):
        return f"{pair}: the tool needs the app's file, as app.apk"
    return ""


def check_settings(variant: Variant) -> None:
    trial = variant.base
    if reason := variant.tool_facts.ineffective_key:
        raise InputError(f"tool '{trial.tool.name}': {reason}")
    if variant.tool_facts.is_outside and not trial.budget.seconds:
        raise InputError(
            f"tool '{trial.tool.name}' is another program, which runs for a given time. "
            "Give budget.seconds."
        )
    if variant.tool_facts.agents > 1 and variant.facts.parallel_limit:
        raise InputError(
            f"each agent needs its own copy of the app, but '{trial.app.name}' has only one. "
            "Give the app a start command with {port}."
        )
    if trial.clickability == "llm" and not is_model(trial.llm):
        raise InputError("clickability=llm needs a model, and llm is none.")
    if variant.facts.kind == "android" and trial.clickability == "classifier":
        raise InputError(
            f"clickability=classifier reads HTML, and '{trial.app.name}' is an Android app."
        )


def ignored_settings(variants: Iterable[Variant]) -> Iterator[str]:
    unaffected = (
        v.base.tool.name
        for v in variants
        if v.tool_facts.is_outside and (v.base.noise or v.base.clickability != "listeners")
    )
    for name in dict.fromkeys(unaffected):
        yield f"{name} reads the screen itself, so 'noise' and 'clickability' do not affect it."
