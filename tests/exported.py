"""Runs an exported test by pytest, in a process that cannot import guisweep."""

import os
import subprocess
import sys

NO_GUISWEEP = "import sys; sys.modules.update(guisweep=None, guisweep_workers=None)\n"


def run_exported(folder, source, **environment):
    (folder / "conftest.py").write_text(NO_GUISWEEP)
    (folder / "test_exported.py").write_text(source, "utf-8")
    environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    options = {"cwd": folder, "env": os.environ | environment, "capture_output": True, "text": True}
    result = subprocess.run([sys.executable, "-m", "pytest", "-q"], check=False, **options)
    return result.returncode, result.stdout
