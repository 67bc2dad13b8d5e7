"""Scout on small pages that each keep it from their main task in one way."""

import pytest
from trials import explore

from guisweep_workers.core.loading import instantiate
from guisweep_workers.core.model import Kind

HEAD = """<!doctype html><meta charset=utf-8>
<script>save = () => fetch("/status/201", {method: "POST"})</script>"""
MENU = "".join(f"<a href=/blank.html?{word}>{word}</a> " for word in "abcdefghijklmnop")


def checking(fields, check, message="Something is wrong."):
    """Returns a form that saves if `check` holds, and otherwise shows the message."""
    failing = f"out.textContent = `{message}`"
    submit = f"event.preventDefault(); ({check}) ? (out.textContent = '', save()) : {failing}"
    return (
        f'<form onsubmit="{submit}">{fields}<p id=out class=error></p><button>Send</button></form>'
    )


@pytest.fixture
def steps_to_save(visit, site, shipped):
    def steps_to_save(page, steps):
        site.replaced["/page"] = HEAD + page
        record = explore(
            instantiate(shipped("tool", "scout"), "tool"), visit("page"), steps, screenshots=0
        )
        assert "POST /status/201" in site.writes, record.actions
        return record.actions

    return steps_to_save


@pytest.mark.parametrize(
    "form",
    [
        checking(
            "<input id=a><input id=b>", r"/^[A-Z]{2}-\d{3}$/.test(b.value)", "Write it as XY-123."
        ),
        checking("<input id=a><input id=b>", r"/^\d{7}$/.test(b.value)", "It must have 7 digits."),
        checking("<input id=a required><input id=b><input id=c>", "b.value && c.value", ""),
        checking(
            "<input id=a><label>Tags <input id=b onkeydown=\"if (event.key == 'Enter') "
            'return (window.tag = value), false"></label>',
            "a.value && window.tag",
            "Add at least one tag",
        ),
    ],
    ids=["example", "length", "silent", "tags"],
)
def test_a_refused_form_is_repaired_within_a_few_steps(steps_to_save, form):
    steps_to_save(form, 5)


def test_a_number_field_never_gets_a_word_or_a_date_as_a_repair(visit, site, shipped):
    site.replaced["/page"] = HEAD + checking("<input role=spinbutton>", "false", "Invalid date")
    actions = explore(instantiate(shipped("tool", "scout"), "tool"), visit("page"), 4).actions
    sent = [value for action in actions for _, value in action.fields]
    assert sent
    assert all(value.lstrip("-").isdigit() for value in sent), sent


def test_a_tour_is_put_away_and_an_edit_is_saved_and_confirmed(steps_to_save):
    page = f"""<button id=publish disabled onclick="panel.hidden = false">Publish</button>
    <div id=panel hidden><button onclick="save()">Yes, publish</button></div>{MENU}
    <h1 contenteditable oninput="publish.disabled = false" style="height: 40px"></h1>
    <dialog id=tour><button onclick="this.append('.')">Next</button>
    <button onclick="tour.close()">Skip</button></dialog><script>tour.showModal()</script>"""
    assert steps_to_save(page, 6)[0].target == 'button:text("Skip")'


def test_hovers_that_do_nothing_are_soon_given_up(visit, site, shipped):
    words = [a + b for a in "abcde" for b in "fghij"]
    hovers = "".join(f"<b class={word} onmouseenter=0>{word}</b> " for word in words)
    buttons = "".join(f"<i onclick=\"this.title = append('.')\">{word}</i> " for word in words)
    site.replaced["/page"] = HEAD + hovers + buttons
    actions = explore(instantiate(shipped("tool", "scout"), "tool"), visit("page"), 40).actions
    assert sum(action.kind is Kind.HOVER for action in actions) <= 3
