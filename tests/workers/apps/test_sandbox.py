"""A real bubblewrap sandbox, around a server that does what each request tells it to."""

import contextlib
import logging
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from needs import need
from waiting import eventually

from guisweep_workers.apps import sandbox, sandbox_init
from guisweep_workers.apps.sandbox_network import SandboxNetwork
from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.core.errors import AppError, InputError
from guisweep_workers.core.trial import Component
from guisweep_workers.coverage.server import MeasuredApp
from guisweep_workers.entry.checks import missing_app_requirements, sandbox_warning

SERVER = """
import os, socket, subprocess, sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_GET(self, code="0"):
        try:
            response = str(eval(code))
        except OSError as error:
            response = type(error).__name__
        self.send_response(200)
        self.end_headers()
        self.wfile.write(response.encode())

    def do_POST(self):
        self.do_GET(self.rfile.read(int(self.headers["Content-Length"])))

ThreadingHTTPServer.request_queue_size = 64
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""
KEYS = {"url": "http://127.0.0.1:{port}/", "start": "{python} server.py {port}", "sandbox": True}
# With this module in front of the server, it has data and a folder before it is forked.
SET_UP = """
import os, runpy, sys
os.chdir(sys.argv[2])
os.makedirs("folder/inner")
for name in ("kept", "changed", "deleted", "replaced", "folder/inner/file"):
    with open(name, "w") as file:
        file.write("first")
os.symlink("kept", "link")
exec(os.environ.get("ALSO", ""))
runpy.run_path(os.path.join(sys.path[0], "server.py"))
"""
FORKED = "exec {python} {fork_server} socketserver.TCPServer.__init__ set_up.py {port} {dir}"


@pytest.fixture
def started(tmp_path):
    folder = tmp_path / "my project/conf/app"
    folder.mkdir(parents=True)
    (folder / "server.py").write_text(SERVER)
    (folder / "set_up.py").write_text(SET_UP)
    with contextlib.ExitStack() as stack:

        def start(**keys):
            if keys.get("sandbox", True):
                need(not sandbox.sandbox_problem(), sandbox.sandbox_problem())
            app = MeasuredApp(AppSpec.parse(KEYS | keys, "app"), folder)
            stack.callback(app.stop)
            app.start()
            return app

        yield start


def run(app, code):
    with build_opener(ProxyHandler({})).open(app.url, code.encode()) as response:
        return response.read().decode()


@pytest.mark.parametrize("is_sandboxed", [False, True])
def test_the_server_reaches_no_other_port_socket_or_folder(started, tmp_path, is_sandboxed):
    app = started(sandbox=is_sandboxed)
    (tmp_path / "private").write_text("mine")
    with socket.create_server(("127.0.0.1", 0)) as port, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(name := f"\0guisweep-test-{os.getpid()}")
        unix.listen()
        attempts = [
            f"socket.create_connection({port.getsockname()}).close()",
            f"socket.socket(socket.AF_UNIX).connect({name!r})",
            f"open({str(tmp_path / 'private')!r}).close()",
            "open('written', 'w').close()",
            f"os.kill({os.getpid()}, 0)",
        ]
        refused = [run(app, code).endswith("Error") for code in attempts]
    assert refused == [is_sandboxed] * len(attempts)


@pytest.mark.parametrize("start", [KEYS["start"], FORKED])
def test_the_server_is_not_root_and_writes_only_what_a_restart_removes(started, start):
    app = started(start=start)
    files = [app.expand("{dir}/data"), "/tmp/note"]
    assert run(app, "os.getuid()") != "0"
    assert all(psutil.Process(pid).uids().real for pid in app.process_ids()[1:])
    assert [run(app, f"open({file!r}, 'w').write('abc')") for file in files] == ["3", "3"]
    assert Path(files[0]).read_text() == "abc"
    assert run(app, "open('/outside', 'w')").endswith("Error")
    app.restart()
    assert [run(app, f"os.path.exists({file!r})") for file in files] == ["False", "False"]


def test_the_server_gets_only_the_variables_that_its_file_names(started, monkeypatch):
    for name in ("DEPLOY_TOKEN", "IN_ENV", "IN_COMMAND"):
        monkeypatch.setenv(name, name.lower())
    app = started(start=f"MODE=$IN_COMMAND {KEYS['start']}", env={"GIVEN": "${oc.env:IN_ENV}"})
    assert run(app, "os.environ['GIVEN'], os.environ['MODE']") == "('in_env', 'in_command')"
    assert "DEPLOY_TOKEN" not in run(app, "os.environ")
    assert not any("DEPLOY_TOKEN" in psutil.Process(pid).environ() for pid in app.process_ids())


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
@pytest.mark.parametrize("is_sandboxed", [False, True])
def test_under_root_no_other_user_can_write_to_its_folder(started, is_sandboxed):
    app = started(sandbox=is_sandboxed)
    for user in (sandbox_init.NOBODY, 12345):
        touch = ["touch", app.expand("{dir}/planted")]
        done = subprocess.run(touch, user=user, group=user, capture_output=True, check=False)
        assert b"denied" in done.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_under_root_start_can_give_its_folder_to_another_user(started):
    app = started(sandbox=False, start=f"chown 12345 {{dir}} && {KEYS['start']}")
    subprocess.run(["touch", app.expand("{dir}/data")], user=12345, check=True)
    assert Path(app.expand("{dir}/data")).exists()


def test_the_server_reads_its_project_and_the_folders_that_it_names(started, tmp_path):
    for name in ("my project/code.txt", "data/table.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    app = started(reads=["../../../data"])
    assert run(app, "open('../../code.txt').read()") == "my project/code.txt"
    assert run(app, "open('../../../data/table.txt').read()") == "data/table.txt"


def test_large_parallel_responses_are_relayed_and_the_server_is_measured(started):
    app = started(coverage=["python"])
    before = app.meters[0].read()["lines"].covered
    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(lambda n: run(app, f"'{n}' * 2_000_000"), range(8)))
    assert responses == [str(n) * 2_000_000 for n in range(8)]
    assert app.meters[0].read()["lines"].covered == before + 1


def test_a_server_in_the_background_lives_on_and_nothing_outlives_the_stop(started):
    app = started(start="{python} server.py {port} &")
    run(app, "subprocess.Popen(['sleep', '600'], start_new_session=True)")
    processes = psutil.Process(app.process_ids()[0]).children(recursive=True)
    assert "sleep" in [process.name() for process in processes]
    app.stop()
    assert psutil.wait_procs(processes, 10)[1] == []


def test_an_unmeasured_server_is_restarted_even_if_it_ignores_sigterm(started):
    app = started(start=f"trap '' TERM; {KEYS['start']}")
    processes = [psutil.Process(pid) for pid in app.process_ids()]
    app.restart()
    assert set(app.process_ids()).isdisjoint(process.pid for process in processes)
    eventually(lambda: all(map(has_ended, processes)))


def has_ended(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def sandbox_state(app):
    """Return the server's files with their modes and contents, and its sandbox's programs."""
    folders = app.expand("{dir} {dir}/../tmp /dev/shm")
    script = (
        f"find {folders} -mindepth 1 -printf '%p %M %l\\n' -type f -printf '%T@ ' -exec cat {{}} +;"
        "cat /proc/[0-9]*/comm"
    )
    return sorted(run(app, f"subprocess.getoutput({script!r})").split())


def test_a_fork_keeps_nothing_of_the_one_before(started):
    app = started(start=FORKED)
    first, sandbox_id, network = sandbox_state(app), app.process_ids()[0], SandboxNetwork(app)
    changes = (
        "set -e; echo later >changed; chmod 600 kept; rm -r deleted replaced link folder;"
        "mkdir -p replaced/below; ln -s replaced folder; ln -s changed link; ln kept second_name;"
        "mkfifo pipe; touch /tmp/note /dev/shm/note; setsid sleep 600 >/dev/null 2>&1 &"
    )
    for _ in range(2):
        assert run(app, f"os.system({changes!r}), setattr(os, 'note', 1)") == "(0, None)"
        assert sandbox_state(app) != first
        app.restart()
        assert sandbox_state(app) == first
        assert run(app, "hasattr(os, 'note')") == "False"
    assert (app.resets_by_fork, app.process_ids()[0]) == (True, sandbox_id)
    assert not network.has_blocked_a_connection()
    run(app, "socket.create_connection(('127.0.0.1', 1))")
    assert network.has_blocked_a_connection()


def test_each_fork_is_measured(started):
    app = started(start=FORKED, coverage=["python"])
    before = app.meters[0].read()["lines"].covered
    app.restart()
    assert app.resets_by_fork
    assert app.meters[0].read()["lines"].covered == before
    run(app, "0")
    app.restart()
    assert app.meters[0].read()["lines"].covered == before + 1


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"env": {"ALSO": "held = open('kept')"}}, "has already opened /"),
        ({"env": {"ALSO": "import mmap; held = mmap.mmap(-1, 8)"}}, "mapped shared memory"),
        ({"env": {"ALSO": "os.mkfifo('pipe')"}}, "pipe is not an ordinary file"),
        ({"env": {"ALSO": "import threading; threading.Timer(600, int).start()"}}, "a thread"),
        ({"start": f"sleep 600 & {FORKED}"}, "not the sandbox's only process"),
        ({"start": FORKED.replace("socketserver.TCPServer.__init__", "os.nice")}, "not called"),
        ({"sandbox": False}, ""),
    ],
)
def test_a_server_whose_forks_would_share_state_is_started_anew(started, caplog, keys, reason):
    caplog.set_level(logging.INFO)
    app = started(**{"start": FORKED} | keys)
    assert not app.resets_by_fork
    assert reason in caplog.text
    assert run(app, "open('kept').read()") == "first"


@pytest.mark.parametrize("damage", ["os._exit(3)", "os.system('ipcmk -M 8')"])
def test_after_a_fork_that_cannot_be_undone_the_server_is_started_anew(started, damage):
    app = started(start=FORKED)
    sandbox_id = app.process_ids()[0]
    with contextlib.suppress(OSError):
        run(app, damage)
    eventually(lambda: app.alive() == ("exit" not in damage))
    app.restart()
    assert app.resets_by_fork
    assert sandbox_id not in app.process_ids()


def test_a_server_that_cannot_use_its_port_twice_is_started_anew(started):
    no_reuse = "import http.server; http.server.HTTPServer.allow_reuse_address = False"
    app = started(start=FORKED, env={"ALSO": no_reuse})
    sandbox_id = app.process_ids()[0]
    app.restart()
    assert run(app, "open('kept').read()") == "first"
    assert sandbox_id not in app.process_ids()


def test_a_misspelt_function_to_fork_at_is_named(started):
    with pytest.raises(AppError, match=r"cannot find the function 'socketserver\.TCPServer\.init'"):
        started(start=FORKED.replace("__init__", "init"))


def test_a_server_that_exits_is_down_and_one_that_cannot_start_says_why(started):
    app = started()
    with pytest.raises(OSError, match=r"closed|reset"):
        run(app, "os._exit(3)")
    eventually(lambda: not app.alive())
    with pytest.raises(AppError, match=r"(?s)status 7.*no database"):
        started(start="echo no database; exit 7")


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"restart": "true"}, "would run outside it"),
        ({"start": None, "url": "http://127.0.0.1:1/"}, "only a server that 'start' starts"),
        ({"url": "http://shop.example:{port}/"}, "127.0.0.1 or localhost"),
    ],
)
def test_keys_that_rule_out_a_sandbox_are_refused(keys, reason):
    with pytest.raises(InputError, match=reason):
        AppSpec.parse(KEYS | keys, "app")


def test_without_a_sandbox_an_app_is_refused_or_gets_a_warning(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(sandbox, "sandbox_problem", sandbox.sandbox_problem.__wrapped__)
    required, optional, without = (
        Component("mine", KEYS | {"sandbox": value}, tmp_path) for value in (True, "auto", False)
    )
    assert "only Linux supports one. To let the server act" in missing_app_requirements(required)
    assert "runs without a sandbox, as only Linux" in sandbox_warning(optional)
    assert (
        missing_app_requirements(optional)
        == missing_app_requirements(without)
        == sandbox_warning(without)
        == ""
    )


def test_a_missing_program_is_named_with_how_to_get_it(tmp_path):
    keys = {"sandbox": False, "needs": {"programs": ["sh", "no-such-php"], "get": "Install PHP."}}
    message = missing_app_requirements(Component("wiki", KEYS | keys, tmp_path))
    assert message == "app 'wiki' needs no-such-php, not found. Install PHP."
