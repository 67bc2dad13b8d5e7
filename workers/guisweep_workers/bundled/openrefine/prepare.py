"""Gives OpenRefine a sample project, through its own importer: prepare.py HOME DATA."""

import shutil
import subprocess
import sys
from pathlib import Path

import urllib3

from guisweep_workers.core.processes import free_port

SAMPLE = """\
crop,bed,sown,plants,note
Beans,north,2024-04-12,24,climbing; early
beans ,North,2024-05-03,12,
Tomatoes,south,2024-03-20,8,cherry; under glass
Tomatos,south,20 March,n/a,
Leeks,east,2024-04-02,40,thin in June
Leeks,east,2024-04-02,40,thin in June
Squash,,2024-05-15,3,needs room
"""


def prepare(home: str, data: str) -> None:
    # These are for services on the internet, for database servers and for Python.
    for extension in ("wikidata", "gdata", "database", "jython", "sample"):
        shutil.rmtree(Path(home, "webapp/extensions", extension))
    port = free_port()
    commands = f"http://127.0.0.1:{port}/command/core"
    server = subprocess.Popen(["sh", Path(__file__).with_name("serve.sh"), str(port), home, data])
    try:
        patience = urllib3.Retry(120, backoff_factor=0.5, backoff_max=0.5, status_forcelist=[404])
        token = urllib3.request("GET", f"{commands}/get-csrf-token", retries=patience, timeout=60)
        answer = urllib3.request(
            "POST",
            f"{commands}/create-project-from-upload?csrf_token={token.json()['token']}",
            fields={"project-file": ("garden.csv", SAMPLE), "project-name": "Garden"},
            timeout=60,
        )
        if "project=" not in str(answer.url):
            sys.exit("OpenRefine did not make the sample project.")
    finally:
        server.terminate()  # at which it saves its projects
        server.wait()


if __name__ == "__main__":
    prepare(*sys.argv[1:])
