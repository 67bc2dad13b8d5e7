"""`go build` for a server that can be measured while it runs. It takes `go build`'s arguments.

python -m guisweep_workers.coverage.go_build -o server ./cmd/server

A program built with -cover writes its counters only as it exits. So an overlay adds our agent to
the package net/http, which changes no file of the app or of Go.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

AGENT = Path(__file__).with_name("go_agent.go")


def main(*arguments: str) -> int:
    if shutil.which("go") is None:
        sys.exit("Go is needed to build the app, and go is not on PATH. Install Go 1.20 or later.")
    root = subprocess.check_output(["go", "env", "GOROOT"], text=True).strip()
    with tempfile.NamedTemporaryFile("w", suffix=".json") as overlay:
        json.dump({"Replace": {f"{root}/src/net/http/guisweep_agent.go": str(AGENT)}}, overlay)
        overlay.flush()
        flags = ["-cover", "-covermode=atomic", f"-overlay={overlay.name}"]
        # Go takes -C only as the first flag.
        place = 2 if arguments[:1] == ("-C",) else 0
        return subprocess.call(["go", "build", *arguments[:place], *flags, *arguments[place:]])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
