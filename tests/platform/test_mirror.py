import os
import shutil

from guisweep.config.expansion import expand
from guisweep.mirror import Bundle
from guisweep_workers.entry.checks import check_app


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
