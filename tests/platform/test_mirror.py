import os
import shutil

from guisweep.config.expansion import expand
from guisweep.mirror import Bundle
from guisweep.tracking.writing.user_files import user_files
from guisweep_workers.entry.checks import check_app


def test_no_file_of_a_large_folder_is_left_behind(project):
    project.write("conf/app/own.yaml", "url: http://localhost:1/\n")
    for number in range(2001):
        project.write(f"conf/app/site/{number}.txt", "")
    assert len(Bundle.of(expand(["app=own"]).variants, project.folder).files) == 2001


def test_code_that_spells_out_a_known_secret_is_not_stored(project, monkeypatch):
    monkeypatch.setenv("PW", "Xk29-fhs7-Qw")
    login = "login: {headers: {A: '${oc.env:PW}'}, cookies: {sid: Zt81-kkd3-Lp}}"
    project.write("conf/app/own.yaml", f"url: http://localhost:1/\n{login}\n")
    for name, text in {"a.py": "Xk29-fhs7-Qw", "b.sh": "Zt81-kkd3-Lp", "c.py": "plain"}.items():
        project.write(f"conf/app/{name}", f"word = '{text}'\n")
    copies = {stored.copy_path for _, stored, _ in user_files(expand(["app=own"]))}
    assert copies == {None, "files/conf/app/c.py", "files/conf/app/own.yaml"}


def test_a_bundle_holds_what_the_trials_use_and_no_more(project, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("GUISWEEP_CACHE", str(tmp_path_factory.mktemp("cache")))
    project.add_tool()
    project.write(
        "conf/app/own.yaml", "url: http://localhost:{port}/\nstart: ../../bin/go {port}\n"
    )
    project.write("bin/go", "#!/bin/sh\n").chmod(0o755)
    project.write("login.yaml", "- click: '#in'\n")
    for name in ("conf/app/site/index.html", "conf/app/.env", "conf/app/other.yaml", "notes.txt"):
        project.write(name, "")
    sweep = expand(["tool=mine", "app=own", "app.login=login.yaml"])
    bundle = Bundle.of(sweep.variants, project.folder)
    assert sorted(os.path.relpath(path) for path in bundle.files) == [
        *("bin/go", "conf/app/site/index.html", "conf/tool/mine.py", "conf/tool/pace.py"),
        "login.yaml",
    ]
    shutil.rmtree(project.folder / "conf")
    (project.folder / "login.yaml").unlink()

    mirror = bundle.unpack()
    app = mirror.trial(sweep.trials[0].trial).app
    assert check_app(app).files[0].read_text() == "- click: '#in'\n"
    assert os.access(app.folder / "../../bin/go", os.X_OK)
    assert mirror.root.stat().st_mode & 0o077 == 0
    assert bundle.unpack() == mirror
