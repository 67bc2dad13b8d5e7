"""Finds config files: those that ship with guisweep, and the user's in ./conf."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from guisweep_workers.core.errors import InputError, unknown
from guisweep_workers.core.text_files import read_text
from guisweep_workers.core.yaml_files import read_yaml

COMPONENTS = ("tool", "app", "llm")
GROUPS = (*COMPONENTS, "experiment")
# These apps are configured on the command line, so their paths start at the working directory.
BLANK_APPS = ("captured", "url", "android")
SHIPPED = Path(str(files("guisweep_conf"))).resolve()


@dataclass(frozen=True, slots=True)
class ConfigFile:
    """One YAML file of a config group, shipped or the user's."""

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
    def header(self) -> str:
        """The `# @package` line, if the file has one."""
        return next((f"# {text}" for text in self._comments() if text.startswith("@package")), "")

    @property
    def description(self) -> str:
        """The first comment line."""
        return next((text for text in self._comments() if text and "@package" not in text), "")

    def _comments(self) -> list[str]:
        try:
            lines = read_text(self.path).splitlines()
        except InputError:
            return []
        return [line.lstrip("#").strip() for line in lines if line.startswith("#")]


class Catalog:
    """Finds config files by name, and remembers which ones were read."""

    def __init__(
        self,
        working_directory: Path | None = None,
        config_dir: Path | None = None,
        config_name: str | None = None,
    ) -> None:
        """`config_dir` is searched before ./conf, and `config_name` replaces config.yaml."""
        self.working_directory = (working_directory or Path.cwd()).resolve()
        self.used: dict[Path, ConfigFile] = {}
        self._config_name = config_name and config_name.removesuffix(".yaml")
        given = {"--config-dir": config_dir, "--config-name": config_name}
        self.options = [word for k, value in given.items() if value for word in (k, str(value))]
        extra = config_dir or os.environ.get("GUISWEEP_CONFIG_DIR")
        if extra and not (self.working_directory / extra).is_dir():
            raise InputError(f"there is no config folder {extra}.")
        folders = ((self.working_directory / name).resolve() for name in ("conf", extra) if name)
        self.folders = list(dict.fromkeys([SHIPPED, *folders]))  # a later one wins

    def group(self, group: str) -> dict[str, ConfigFile]:
        """Return a group's files by name. A user's file replaces a shipped one."""
        found: dict[str, ConfigFile] = {}
        for folder in self.folders:
            for path in _yaml_in(folder / group):
                hides = folder != SHIPPED and (SHIPPED / group / f"{path.stem}.yaml").exists()
                found[path.stem] = ConfigFile(group, path.stem, path, folder == SHIPPED, hides)
        return dict(sorted(found.items()))

    def groups(self) -> list[str]:
        """Return the built-in groups, and then the user's, such as `tool/policy`."""
        paths = ((f, p) for f in self.folders[1:] for p in (*f.glob("*/"), *f.glob("*/*/")))
        names = (path.relative_to(folder).as_posix() for folder, path in paths if _yaml_in(path))
        return list(dict.fromkeys([*GROUPS, *sorted(names)]))

    def find(self, group: str, name: str, shipped: bool = False) -> ConfigFile:
        if shipped:
            return ConfigFile(group, name, SHIPPED / group / f"{name}.yaml", True)
        if name not in (known := self.group(group)):
            raise unknown(group or "config", name, known)
        return known[name]

    def splits(self) -> dict[str, list[str]]:
        """Return the benchmark's apps, by split."""
        return self.find("", "splits", shipped=True).read()

    def split(self, name: str) -> list[str]:
        """Return the apps of one of the benchmark's splits."""
        if name not in (splits := self.splits()):
            raise unknown("split", name, splits)
        return list(splits[name])

    def roots(self) -> list[ConfigFile]:
        """Return the shipped config.yaml, and then the user's if there is one."""
        shipped = self.find("", "config", shipped=True)
        return list(dict.fromkeys([shipped, self.find("", self._config_name or "config")]))


def _yaml_in(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir(), reverse=True)  # x.yaml comes last, and so wins over x.yml
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}.") from None
    return [p for p in paths if p.suffix.lower() in (".yaml", ".yml") and p.name[0] != "."]
