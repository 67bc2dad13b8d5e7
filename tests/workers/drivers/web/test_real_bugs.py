"""How the referee knows an app's real bugs by their signatures."""

from trials import Record

from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.trial import Budget
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.triage.artifacts import FaultArtifacts

PAGE = """<script>function total(cart) { return cart.length }</script>
<button id=known onclick="total()">A</button><button id=other onclick="[][0].length">B</button>"""


def test_a_bug_is_told_from_a_fault_with_the_same_message_by_its_stack(visit, site):
    site.replaced["/page"] = PAGE
    bugs = {"empty_cart": r"reading 'length'\)\s+at total\b"}
    with Exploration(visit("page"), Budget(2), record := Record(), bugs=bugs) as exploration:
        for button in ("#other", "#known"):
            exploration.step(Action(Kind.CLICK, button))
    assert [fault["bug"] for fault in record.faults] == ["", "empty_cart"]
    assert (record.series("faults")[-1], record.series("real_bugs")[-1]) == (2, 1)


def test_a_bug_that_shows_only_in_the_log_is_a_fault_once_and_gets_no_test(visit, tmp_path):
    log = tmp_path / "server.log"
    log.write_text("ERROR bad query, from before the trial\n")
    bugs = {"query": "ERROR bad query"}
    driver = visit("blank.html", log=str(log), bugs=bugs)
    exploration = Exploration(driver, Budget(), bugs=bugs)
    for line, kinds in [("all is well", []), ("ERROR bad query", ["server_log"]), ("", [])]:
        with log.open("a") as file:
            print(line, file=file)
        assert [f.kind for f in exploration.step(Action(Kind.RESET)).faults] == kinds
    (finding,) = exploration.board.findings.values()
    files = FaultArtifacts("page", driver.exporter()).artifacts(finding)
    names = {file.path.rpartition("/")[2] for file in files}
    assert (finding.bug, names) == ("query", {"fault.json", "script.yaml", "server.log"})
