"""Copies of the user's files, to keep beside the manifest."""

from collections.abc import Iterator
from pathlib import Path

import yaml

from guisweep.config.catalog import SHIPPED
from guisweep.config.fingerprints import digest
from guisweep.config.masking import mask
from guisweep.config.sweep import Sweep
from guisweep_workers.errors import InputError
from guisweep_workers.yaml_files import read_yaml

MAX_BYTES = 5_000_000  # A larger file, such as a model, counts only in the trial's key.


def user_files(sweep: Sweep) -> Iterator[tuple[str, bytes]]:
    """Each file's path in the store, and its content with the secrets masked."""
    configs = {file.path for file in sweep.config_files if not file.shipped}
    of_apps = {path for variant in sweep.variants for path in variant.app_content.files}
    of_tools = {path for variant in sweep.variants for path in variant.tool_content.files}
    scripts = {path for variant in sweep.variants for path in variant.facts.files}
    for path in sorted(configs | of_apps | of_tools):
        if path.resolve().is_relative_to(SHIPPED) or path.stat().st_size > MAX_BYTES:
            continue
        content: bytes | None
        if path in configs:
            content = _dump(mask(read_yaml(path)))
        elif path in scripts:
            content = _masked_script(path)
        else:
            content = path.read_bytes()
        if content is not None:
            yield _stored_path(path.resolve(), sweep.working_directory), content


def _masked_script(path: Path) -> bytes | None:
    try:
        return _dump(mask(read_yaml(path, as_text=True), "login"))
    except InputError:
        return None  # What cannot be masked is not stored.


def _dump(data: object) -> bytes:
    return yaml.safe_dump(data, sort_keys=False, allow_unicode=True).encode()


def _stored_path(path: Path, working_directory: Path) -> str:
    if path.is_relative_to(working_directory):
        return f"files/{path.relative_to(working_directory).as_posix()}"
    return f"files/elsewhere/{digest(path.parent)}/{path.name}"
