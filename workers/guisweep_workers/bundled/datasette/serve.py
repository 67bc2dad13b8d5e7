"""Serves a sample database on loopback: serve.py PORT FOLDER. Runs in Datasette's environment."""

import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from datasette.cli import cli
from datasette_auth_passwords import hash_password

METADATA = {
    "title": "The allotments",
    "allow": {"id": "admin"},
    "databases": {
        "garden": {
            "queries": {
                "by_bed": "select crop, plants from sowings where bed = :bed",
                "add_bed": {"sql": "insert into beds (name) values (:name)", "write": True},
            }
        }
    },
}


def serve(port: str, folder: str) -> None:
    database, metadata = Path(folder, "garden.db"), Path(folder, "metadata.json")
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(Path(__file__).with_name("garden.sql").read_text())
    # A proper number of rounds would add to every start, for an account that lasts one trial.
    login = {"admin_password_hash": hash_password(os.environ["DATASETTE_PASSWORD"], iterations=10)}
    metadata.write_text(json.dumps(METADATA | {"plugins": {"datasette-auth-passwords": login}}))
    options = ["--metadata", str(metadata), "--setting", "default_page_size", "20"]
    cli(["serve", str(database), "--host", "127.0.0.1", "--port", port, *options])


if __name__ == "__main__":
    serve(*sys.argv[1:])
