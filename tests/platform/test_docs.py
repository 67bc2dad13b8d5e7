"""The docs' examples work as they are written."""

import json
import re
import shlex
from pathlib import Path

import pytest

from guisweep_workers.apps.android import AndroidSpec
from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.scripts.format import read_script
from guisweep_workers.tools.outside import OutsideTool

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"^```\w*\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def write_examples(project, page):
    for block in blocks(page):
        if named := re.match(r"(?:#|//) (conf/\S+)\n", block):
            project.write(named[1], block)


def test_a_tool_and_an_app_of_ones_own_run_as_documented(project, location, guisweep):
    write_examples(project, "docs/adding-a-tool.md")
    write_examples(project, "docs/adding-an-app.md")
    words = ["name=book", "app=guestbook", "tool=least_tried", "seed=0", "budget.steps=40"]
    sweep = project.start("run", *words)
    output = sweep.communicate()[0]
    assert sweep.returncode == 0, output
    (trial,) = json.loads(guisweep("status", "book", "--json")[1])["trials"]
    assert {"coverage/lines", "train/distinct_actions"} <= set(trial["metrics"])
    assert "500 POST /\n            reproducible, 1 action;" in guisweep("faults", "book")[1]


@pytest.mark.parametrize(
    "page",
    [
        "adding-a-tool",
        "adding-an-app",
        "tools",
        "configuration",
        "language-models",
        "ppo",
        "fuzzer",
        "android",
        "planning",
        "outside-tools",
        "scout",
        "benchmark",
    ],
)
def test_the_documented_sweeps_are_valid(project, guisweep, page):
    write_examples(project, f"docs/{page}.md")
    commands = re.findall(r"^guisweep (run .*)", "".join(blocks(f"docs/{page}.md")), re.MULTILINE)
    # Those with an address would look for a server that is not ours, and `android` for a device.
    commands = [command for command in commands if not re.search("://|app=android |apk", command)]
    assert commands
    for command in commands:
        status, output = guisweep(*shlex.split(command), "--dry-run")
        assert status == 0, output


def test_the_documented_script_is_valid(project):
    script = read_script(project.write("script.yaml", blocks("docs/scripts.md")[0]))
    assert (script.app, len(script.steps)) == ("shop", 3)


@pytest.mark.parametrize(
    ("file", "name"),
    [(AppSpec, "adding-an-app"), (AndroidSpec, "android"), (OutsideTool, "outside-tools")],
)
def test_every_key_of_a_file_is_documented(file, name):
    page = (ROOT / f"docs/{name}.md").read_text()
    assert [
        key for key in file.model_fields if not re.search(rf"^\|[^|]* `{key}", page, re.M)
    ] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
