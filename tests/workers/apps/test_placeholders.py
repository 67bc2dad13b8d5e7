import os
import subprocess

import pytest

from guisweep_workers.apps.placeholders import fill_command, fill_text

AWKWARD = "a b'c\"d $HOME `id` \\ *;{port}"


def output_of(command, **values):
    text, variables = fill_command(command, values)
    return subprocess.check_output(["sh", "-c", text], env=os.environ | variables, text=True)


@pytest.mark.parametrize(
    "command",
    [
        "printf %s. {dir}/x",
        'printf %s. "{dir}/x"',
        "printf %s. '{dir}/x'",
        'printf %s. "$(printf %s {dir})/x"',
        "# don't mind this\nprintf %s. {dir}/x",
        ": \\' \"it's\" '\\'; printf %s. {dir}/x",
    ],
)
def test_a_path_stays_one_word_however_it_is_quoted(command):
    assert output_of(command, dir=AWKWARD) == f"{AWKWARD}/x."


def test_other_braces_are_left_alone():
    command = "port=7; echo ${port} {port} {other} '{print $1}' {}"
    assert output_of(command, port="80") == "7 80 {other} {print $1} {}\n"


def test_a_secret_is_not_in_the_text_of_the_command(monkeypatch):
    monkeypatch.setenv("TOKEN", "plain-secret")
    text, _ = fill_command("echo ${oc.env:TOKEN}", {})
    assert "plain-secret" not in text
    assert output_of("echo ${oc.env:TOKEN} '${oc.env:UNSET_TOKEN,or this}'") == (
        "plain-secret or this\n"
    )


def test_a_revealed_secret_is_not_filled_again(monkeypatch):
    monkeypatch.setenv("TOKEN", "x{port}")
    assert fill_text("{port}/${oc.env:TOKEN}", {"port": "80"}) == "80/x{port}"
