"""The pages of tests/pages/hard, each with the steps that lead to its one fault."""

import pytest

from guisweep_workers.scripts.format import parse_script

GO = {"click": "#go"}
TYPED = "quokka birch"
STEPS = {
    "replaced_builtins": [{"type": "#word", "value": TYPED}, GO],
    "hidden_properties": [{"submit": "#go", "fields": {'input[name="children"]': TYPED}}],
    "worker": [GO],
    "worker_at_start": [GO],
    "worker_covered_up": [GO],
    "worker_rejection": [GO],
    "nested_worker": [GO],
    "shared_worker": [GO],
    "service_worker": [GO],
    "onerror": [GO],
    "rejection_covered_up": [GO],
    "graphql": [GO],
    "graphql_by_xhr": [GO],
    "lazy_section": [{"scroll": "html"}, GO],
    "feed": [{"scroll": "html"}, GO],
    "feed_in_a_box": [{"scroll": "#box"}, GO],
    "virtual_list": [{"scroll": "#box"}, GO],
    "calendar": [{"click": "#day"}, GO],
    "focus_menu": [{"click": "#menu"}, GO],
    "chooser": [GO],
    "image_map": [GO],
    "closed_shadow": [{"click": "x-box >>> #go"}],
    "label_with_link": [GO],
    "phone_mask": [{"submit": "#go", "fields": {"#phone": "2025550123"}}],
    "delegated_mask": [{"type": "#code", "value": TYPED}],
    "monaco": [{"type": "div.overflow-guard", "value": TYPED}],
    "codemirror_5": [{"type": "div.CodeMirror", "value": TYPED}],
    "codemirror_6": [{"type": "div.cm-content", "value": TYPED}],
    "prosemirror": [{"type": "div.ProseMirror", "value": TYPED}],
    "enabled_late": [{"type": "#word", "value": TYPED}, GO],
    "enabled_late_in_a_form": [{"submit": "#word", "fields": {"#word": TYPED}}],
    "shown_late": [{"click": "#start"}, GO],
    "suggestions": [{"submit": "#go", "fields": {"#city": f"a<choose>{TYPED}"}}],
    "flow_editor": [{"drag": "#c", "value": "#sheet"}],
    "shortcut_listened": [{"key": "Control+k"}],
    "shortcut_announced": [{"key": "g i"}],
    "wizard_with_log": [{"click": "#next"}] * 6,
    "paste_area": [{"paste": "#area", "value": TYPED}],
    "paste_anywhere": [{"paste": "html", "value": TYPED}],
    "drop_file": [{"drop": "#zone", "value": "sample.png"}],
    "held_button": [{"long_click": "#go"}],
    "arrow_keys": [{"press": "#board", "value": "ArrowUp"}],
    "sent_twice": [{"submit": "#go", "fields": {"#note": TYPED}, "twice": True}],
    "grid_cell": [{"type": "#cell", "value": TYPED}],
    "example_file": [{"submit": "#go", "fields": {"#rows": "<example>"}}],
    "canvas_app": [{"click": "#switch"}, GO],
    "out_of_view_to_the_left": [GO],
    "scrolled_by_script": [GO],
    "scrolling_body": [GO],
    "slow_feed": [{"scroll": "html"}, GO],
}
EDITORS = {"monaco", "codemirror_5", "codemirror_6", "prosemirror"}
# Firefox reports no events from these workers.
ONLY_IN_CHROMIUM = {"worker_rejection", "shared_worker", "service_worker"}
_GRAPHQL = "INTERNAL_SERVER_ERROR in POST /graphql at cart.total: no price"
_MESSAGES = {
    "service_worker": "500 GET /status/500",
    "graphql": _GRAPHQL,
    "graphql_by_xhr": _GRAPHQL,
}

each_page = pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=[pytest.mark.chromium_only] * (n in ONLY_IN_CHROMIUM)) for n in STEPS],
)


def steps_for(name):
    return parse_script(STEPS[name], name).steps


def is_its_fault(name, message):
    return message.endswith(_MESSAGES.get(name, "Error: reached"))
