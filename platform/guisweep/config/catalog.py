"""The config files: those that ship with guisweep, joined by the user's in ./conf."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from guisweep.config.trees import merge
from guisweep_workers.errors import InputError, unknown
from guisweep_workers.yaml_files import read_yaml

GROUPS = ("tool", "app", "llm", "experiment")
SHIPPED = Path(str(files("guisweep_conf"))).resolve()


@dataclass(frozen=True, slots=True)
class ConfigFile:
    group: str  # empty for config.yaml
    name: str
    path: Path
    shipped: bool
    hides_shipped: bool = False

    def read(self) -> dict[str, Any]:
        data = read_yaml(self.path)
        if not isinstance(data, Mapping):
            raise InputError(f"{self.path} should hold lines of the form 'key: value'.")
        return {str(key): value for key, value in data.items()}

    @property
    def description(self) -> str:
        """The first comment line."""
        try:
            raw = self.path.read_bytes()
        except OSError:
            return ""
        wide = raw.startswith((b"\xff\xfe", b"\xfe\xff"))
        lines = raw.decode("utf-16" if wide else "utf-8-sig", "replace").splitlines()
        comments = (line.lstrip("#").strip() for line in lines if line.startswith("#"))
        return next((text for text in comments if text and not text.startswith("@package")), "")


class Catalog:
    """Finds config files by name, and remembers which ones were read."""

    def __init__(self, working_directory: Path | None = None) -> None:
        self.working_directory = (working_directory or Path.cwd()).resolve()
        self.used: dict[Path, ConfigFile] = {}
        conf = (self.working_directory / "conf").resolve()
        self._user_conf = None if conf == SHIPPED else conf

    def group(self, group: str) -> dict[str, ConfigFile]:
        """The group's files by name. A user's file wins over a shipped one."""
        found = {p.stem: ConfigFile(group, p.stem, p, True) for p in _yaml_in(SHIPPED / group)}
        shipped = set(found)
        for path in _yaml_in(self._user_conf / group) if self._user_conf else ():
            found[path.stem] = ConfigFile(group, path.stem, path, False, path.stem in shipped)
        return dict(sorted(found.items()))

    def find(self, group: str, name: str) -> ConfigFile:
        known = self.group(group)
        if name not in known:
            raise unknown(group, name, known)
        return known[name]

    def roots(self) -> list[ConfigFile]:
        """The shipped config.yaml, then the user's if there is one."""
        roots = [ConfigFile("", "config", SHIPPED / "config.yaml", True)]
        if self._user_conf and (self._user_conf / "config.yaml").is_file():
            roots.append(ConfigFile("", "config", self._user_conf / "config.yaml", False, True))
        return roots

    def load(self, file: ConfigFile, _including: tuple[Path, ...] = ()) -> dict[str, Any]:
        """The file's keys, over those of the files that its `defaults` list names."""
        if file.path in _including:
            raise InputError(f"{file.path} includes itself through 'defaults'.")
        self.used[file.path] = file
        own = file.read()
        names = own.pop("defaults", None) or []
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise InputError(f"{file.path}: 'defaults' should list other files of its folder.")
        config: dict[str, Any] = {}
        for name in names if "_self_" in names else [*names, "_self_"]:
            if name == "_self_":
                config = merge(config, own)
            else:
                base = self._base(file, name)
                config = merge(config, self.load(base, (*_including, file.path)))
        return config

    def _base(self, file: ConfigFile, name: str) -> ConfigFile:
        if name == file.name and file.hides_shipped:
            return ConfigFile(file.group, name, SHIPPED / file.group / f"{name}.yaml", True)
        if not file.group:
            raise InputError(f"{file.path}: write 'tool: NAME' and 'app: NAME', not 'defaults'.")
        try:
            return self.find(file.group, name)
        except InputError as error:
            raise InputError(f"{file.path}: defaults: {error}") from None


def _yaml_in(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir(), reverse=True)  # x.yaml comes last, and so wins over x.yml
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}.") from None
    return [p for p in paths if p.suffix.lower() in (".yaml", ".yml") and p.name[0] != "."]
