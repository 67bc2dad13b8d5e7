import pytest
from hypothesis import given
from hypothesis import strategies as st

from guisweep_workers.core.errors import InputError
from guisweep_workers.core.model import BACK, Action, Kind
from guisweep_workers.scripts.format import Script, dump_script, parse_step, read_script

CLEAN = "steps:\n  - type: '#code'\n    value: 007\n  - back\n"
STEPS = (Action(Kind.TYPE, "#code", "007"), BACK)

locators = st.text(min_size=1).map(str.strip).filter(bool)
forms = st.dictionaries(locators, st.text()).map(lambda fields: tuple(fields.items()))
actions = st.one_of(
    st.just(BACK),
    st.builds(
        Action, st.just(Kind.CLICK), locators, dismiss=st.booleans(), answer=st.none() | locators
    ),
    st.builds(Action, st.just(Kind.TYPE), locators, st.text()),
    st.builds(Action, st.just(Kind.SUBMIT), locators, fields=forms),
    st.builds(Action, st.just(Kind.REQUEST), st.just("PUT /a b"), st.text(), content_type=locators),
    st.just(Action(Kind.REQUEST, "POST /", fields=(("tag", "a"), ("tag", "b"), ("id", "")))),
)


@given(st.lists(actions, max_size=4))
def test_a_script_reads_back_as_it_was_written(tmp_path_factory, steps):
    file = tmp_path_factory.getbasetemp() / "script.yaml"
    file.write_text(dump_script(Script(tuple(steps), "shop")), "utf-8")
    assert read_script(file) == Script(tuple(steps), "shop")


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n").encode(),
        CLEAN.replace("steps", "Steps").replace("type", "TYPE").encode(),
        (CLEAN + "  -\n").encode(),
    ],
)
def test_a_bom_crlf_blank_lines_and_capitals_do_not_matter(tmp_path, saved):
    (tmp_path / "s.yaml").write_bytes(saved)
    assert read_script(tmp_path / "s.yaml").steps == STEPS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- clik: a", "step 1: no action named 'clik'. Did you mean 'click'"),
        ("- back\n- click: #go", "line 2: YAML reads all from the '#' on as a comment"),
        ("- back\n- click:", "step 2: 'click' needs a target"),
        ("- submit: a\n  fields:\n    b: c\n    #name: Ada", "line 4: YAML reads all"),
        ("- type: a", "'type' needs a 'value'"),
        ("- request: /cart", "'request' needs a method and a path"),
        ("- request: POST http://example.com/", "'request' needs a method and a path"),
        ("- {request: get /, value: a}", "a GET request has no body"),
        ("- {request: PUT /, value: a, fields: {b: c}}", "either 'fields' or 'value'"),
        ("- click: [name=a]", "Put it in quotes"),
        ("steps:\n\t- back", "line 2: broken YAML.*not tabs"),
        ("steps: []\nsteps: []", "'steps' is given twice"),
        ("format: 2\nsteps: []", "has format 2"),
        ("", "a script is a list of steps"),
        ("[" * 100 + "]" * 100, "nested deeper than the limit"),
        ("a: &a [*a]", "an alias contains itself"),
        (
            "l0: &l0 [x]\n" + "".join(f"l{n + 1}: &l{n + 1} [{f'*l{n},' * 9}]\n" for n in range(9)),
            "more values than the limit",
        ),
    ],
)
def test_a_bad_script_is_refused_with_the_cause(tmp_path, text, message):
    (tmp_path / "s.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_script(tmp_path / "s.yaml")


def test_a_script_in_a_legacy_encoding_is_refused_with_the_line(tmp_path):
    (tmp_path / "s.yaml").write_bytes("- back\n- click: café\n".encode("cp1252"))
    with pytest.raises(InputError, match="line 2: not UTF-8 text"):
        read_script(tmp_path / "s.yaml")


def test_a_shortcut_has_one_spelling():
    assert parse_step({"key": "ctrl+SHIFT+K  f2 Alt++"}).target == "Control+Shift+K F2 Alt++"
    with pytest.raises(InputError, match="is not a key"):
        parse_step({"key": "Hyper+k"})
