"""Counts the steps until a tool creates a record, in a small app on each component library.

python benchmarks/components.py --scores benchmarks/scores/components.csv

Each app's form needs a name, a choice from a list, a date and a number. The server checks them.
"""

import argparse
import contextlib
import json
import re
import shutil
import subprocess
import threading
from collections.abc import Iterator
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from watching import watch

from guisweep_workers.apps.install import ensure_installed
from guisweep_workers.apps.spec import Installable
from guisweep_workers.core.model import Request, Step
from guisweep_workers.core.trial import Component
from guisweep_workers.entry.resources import ActorResources

SOURCES = Path(__file__).with_name("components")
LIBRARIES = ("antd", "mui", "radix", "vuetify", "element_plus", "mantine")
STEPS = 60
_INSTALL = "cp package.json {cache} && npm install --prefix {cache} --ignore-scripts --no-audit"
_PAGE = """<!doctype html><html lang=en><meta charset=utf-8><title>App</title>
<link rel=stylesheet href=/app.css><div id=app></div><script src=/app.js></script>"""
_VUE_FLAGS = (
    "OPTIONS_API__=true",
    "PROD_DEVTOOLS__=false",
    "PROD_HYDRATION_MISMATCH_DETAILS__=false",
)


def build(library: str, folder: Path) -> None:
    """Write a library's app.js and app.css into the folder."""
    modules = ensure_installed(Installable(install=_INSTALL), SOURCES) / "node_modules"
    shutil.copytree(SOURCES, folder / "src")
    (folder / "node_modules").symlink_to(modules)
    (source,) = (folder / "src").glob(f"{library}.js*")
    options = ["--bundle", "--minify", "--jsx=automatic", "--log-level=error", "--outfile=app.js"]
    options += ['--define:process.env.NODE_ENV="production"', "--define:process.env={}"]
    options += [
        "--alias:vue=vue/dist/vue.esm-bundler.js",
        *(f"--define:__VUE_{f}" for f in _VUE_FLAGS),
    ]
    (folder / "app.css").touch()
    subprocess.run([modules / ".bin/esbuild", source, *options], cwd=folder, check=True)


def is_complete(record: dict[str, object]) -> bool:
    has_day = re.fullmatch(r"\d{4}-\d\d-\d\d", str(record.get("day")))
    amount = record.get("amount")
    has_amount = isinstance(amount, int | float) and amount > 0
    return bool(record.get("name") and record.get("kind") and has_day and has_amount)


@contextlib.contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Serve a built app with one record, and yield its URL."""
    first = {"id": 1, "name": "First", "kind": "Other", "day": "2025-01-02", "amount": 3}
    records = {1: first | {"status": "open"}}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if self.path in ("/app.js", "/app.css"):
                kind = "javascript" if self.path.endswith("js") else "css"
                self.answer(200, (folder / self.path[1:]).read_text("utf-8"), f"text/{kind}")
            else:
                listed = json.dumps([*records.values()])
                self.answer(200, listed if self.path == "/records" else _PAGE)

        def do_POST(self) -> None:
            record = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if is_complete(record):
                number = max(records, default=0) + 1
                records[number] = record | {"id": number, "status": "open"}
            self.answer(201 if is_complete(record) else 422)

        def do_PUT(self) -> None:
            records.get(int(self.path.rpartition("/")[2]), {})["status"] = "closed"
            self.answer(200)

        def do_DELETE(self) -> None:
            records.pop(int(self.path.rpartition("/")[2]), None)
            self.answer(200)

        def answer(self, status: int, body: str = "{}", kind: str = "text/html") -> None:
            self.send_response(status)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.end_headers()
            with contextlib.suppress(OSError):
                self.wfile.write(body.encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def creates_a_record(step: Step) -> bool:
    return Request("POST", "/records", 201) in step.requests


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--libraries", nargs="+", default=LIBRARIES, choices=LIBRARIES)
    parser.add_argument("--tools", nargs="+", default=["scout"])
    parser.add_argument("--seeds", nargs="+", type=int, default=range(200, 205))
    parser.add_argument("--trace", action="store_true", help="print each step")
    parser.add_argument("--scores", type=Path, help="a CSV file for each trial's figures")
    options, rows = parser.parse_args(), []
    with contextlib.closing(ActorResources()) as resources:
        for library in options.libraries:
            with TemporaryDirectory() as folder:
                build(library, Path(folder))
                for tool, seed in ((t, s) for t in options.tools for s in options.seeds):
                    with serving(Path(folder)) as url:
                        app = Component(library, {"url": url, "disposable": True}, Path(folder))
                        trial = resources, app, tool, seed, STEPS, creates_a_record
                        outcome = watch(*trial, prints=options.trace)
                    rows.append({"library": library, "tool": tool, "seed": seed, **asdict(outcome)})
    scores = pd.DataFrame(rows)
    if options.scores:
        scores.to_csv(options.scores, index=False)
    reached = scores.groupby(["library", "tool"], sort=False)["reached_at"]
    print(reached.agg(["size", "count", "median", "max"]).to_string())


if __name__ == "__main__":
    main()
