"""The manifest: the stored list of a sweep's planned trials. It holds no secrets."""

import json
import os
from collections import defaultdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from guisweep.config.fingerprints import content_digest, digest
from guisweep.config.migration import has_earlier_key, migrate
from guisweep.config.support import needed_files
from guisweep.config.sweep import Sweep, Variant, trial_config
from guisweep.config.trees import flatten
from guisweep.tracking.client import TrackingError
from guisweep.tracking.factors import applies, group_of, varying
from guisweep_workers.core.loading import is_web_app, targets_in
from guisweep_workers.core.secrets import mask, mask_text

FORMAT = 1  # of the manifest, and of the runs' params, tags and metrics
FILE_NAME = "manifest.json"
SPARE_NAME = "manifest.spare.json"  # written first, so that one of the two is always whole
PACKAGES_FILE, PACKAGES_FORMAT = "packages.json", 1  # of each trial's run: the installed versions


class Launch(BaseModel):
    """One command that ran trials of the sweep."""

    time: datetime
    command: str
    guisweep: str
    cluster: dict[str, Any]

    @property
    def verb(self) -> str:
        """The command that made it: run, resume or tune."""
        return self.command.split()[1]


class StoredFile(BaseModel):
    """The record of one of the user's files, and of its stored copy."""

    digest: str
    executable: bool
    copy_path: str | None  # where the copy is, among the artifacts of the sweep's run
    copy_digest: str  # differs from `digest` for YAML files, whose copies have secrets masked


class Origin(BaseModel):
    """Where a variant's files were on the machine that launched it."""

    working_directory: str = "/"
    tool_folder: str = "/"
    app_folder: str = "/"
    files: list[str] = []
    scripts: list[str] = []  # those of the files whose copies are masked


class StoredVariant(BaseModel):
    """A variant as the manifest keeps it, with its secrets masked."""

    tool: str
    app: str
    label: str
    config: dict[str, Any]
    app_version: str | None
    tool_content: str
    app_content: str
    llm: str = ""
    classifier_content: str = ""
    origin: Origin = Origin()
    tool_revision: int = 1
    app_revision: int = 1
    benchmark: int | None = None  # the benchmark's version, if the app was exactly as it pins
    # The hashes of the variables that it refers to. Earlier releases did not record them.
    environment: dict[str, str] | None = None
    # Its key hashes an earlier release's names, so it cannot be recomputed from `config`.
    is_migrated: bool = False
    is_set_aside: bool = Field(default=False, exclude=True)  # the manifest no longer lists it
    # Set while joining sweeps: the sweep's name, if nothing else tells builds of the app apart.
    build: str = Field(default="", exclude=True)
    # Set while joining sweeps: the user wants it compared with other versions of the benchmark.
    is_across_versions: bool = Field(default=False, exclude=True)

    @model_validator(mode="after")
    def _migrate(self) -> Self:
        if "is_migrated" not in self.model_fields_set:
            self.is_migrated = has_earlier_key(self.config)
            self.config = migrate(self.config)
        return self

    @classmethod
    def of(cls, variant: Variant, working_directory: Path) -> Self:
        config = mask(trial_config(variant.base))
        del config["seed"]
        return cls(
            tool=variant.base.tool.name,
            app=variant.base.app.name,
            label=variant.label,
            config=json.loads(json.dumps(config, default=str)),
            app_version=variant.app_version,
            tool_content=variant.tool_content.digest,
            app_content=variant.app_content.digest,
            llm=variant.base.llm.name if variant.base.llm else "",
            classifier_content=content_digest(variant.classifier_content),
            tool_revision=variant.tool_content.revision,
            app_revision=variant.app_content.revision,
            benchmark=variant.app_content.benchmark,
            environment=dict(variant.environment),
            is_migrated=False,
            origin=Origin(
                working_directory=str(working_directory),
                tool_folder=str(variant.base.tool.folder),
                app_folder=str(variant.base.app.folder),
                files=sorted(map(str, needed_files([variant]))),
                scripts=[
                    os.path.normpath(path) for path in variant.facts.files if path.suffix != ".py"
                ],
            ),
        )

    @property
    def contents(self) -> dict[tuple[str, ...], str]:
        """The content hashes of its tool and its app.

        A tool's nested `_target_`s are part of its name here, so that choosing another nested
        class does not count as editing the tool.
        """
        _, *parts = [*targets_in(self.config["tool"])] or [""]
        return {("tool", self.tool, *parts): self.tool_content, ("app", self.app): self.app_content}

    @property
    def revisions(self) -> dict[tuple[str, str], int]:
        """The revisions of its tool's and its app's shipped code, by group and name."""
        return {("tool", self.tool): self.tool_revision, ("app", self.app): self.app_revision}

    def describe_code(self, group: str) -> str:
        """Name the shipped code behind the tool's or the app's revision, for a message."""
        if group == "tool":
            return f"tool '{self.tool}'"
        if "_target_" in self.config["app"]:
            return f"app '{self.app}'"
        driver = "web" if is_web_app(self.config["app"]) else "Android"
        return f"{driver} driver for app '{self.app}'"

    @property
    def identity(self) -> str:
        """A text that is equal for variants that differ at most in their spelled-out secrets."""
        fields = self.model_dump(exclude={"origin", "label", "environment", "is_migrated"})
        return digest(fields)

    @property
    def settings(self) -> dict[str, Any]:
        """All that can tell this variant from another, under dotted keys."""
        version = {} if self.app_version is None else {"app.version": self.app_version}
        settings: dict[str, Any] = {
            f"{group}.revision": n for (group, _), n in self.revisions.items()
        }
        settings |= flatten(self.config)
        settings |= version | ({"llm": self.llm} if self.llm else {})
        settings |= self.environment or {}
        settings |= {"app.sweep": self.build} if self.build else {}
        if self.classifier_content:
            # With its content, so that a retrained file counts as another classifier.
            name = Path(self.config.get("classifier", "shipped")).name
            settings["classifier"] = f"{name}@{self.classifier_content[:7]}"
        return settings


class StoredTrial(BaseModel):
    """A trial as the manifest keeps it."""

    key: str
    variant: str
    seed: int


class Manifest(BaseModel):
    """The stored list of a sweep's launches, variants, trials and files."""

    format: int = FORMAT
    name: str
    baseline: str
    launches: list[Launch]
    variants: dict[str, StoredVariant]
    trials: list[StoredTrial]
    files: dict[str, StoredFile] = {}  # the user's, by the paths that they had

    @classmethod
    def of(cls, sweep: Sweep) -> Self:
        launch = Launch(
            time=datetime.now(UTC),
            command=mask_text(sweep.command),
            guisweep=version("guisweep"),
            cluster=mask(sweep.cluster.model_dump()),
        )
        return cls(
            name=sweep.name,
            baseline=sweep.baseline,
            launches=[launch],
            variants={v.key: StoredVariant.of(v, sweep.working_directory) for v in sweep.variants},
            trials=[
                StoredTrial(key=t.key, variant=t.variant.key, seed=t.seed) for t in sweep.trials
            ],
        )

    @classmethod
    def parse(cls, data: bytes, name: str) -> Self:
        try:
            content = json.loads(data)
            if content["format"] != FORMAT:
                raise TrackingError(
                    f"sweep '{name}' has format {content['format']}, and this guisweep reads "
                    f"{FORMAT}. Upgrade it."
                )
            return cls.model_validate(content)
        except (ValidationError, ValueError, KeyError, TypeError):
            raise TrackingError(f"the {FILE_NAME} of sweep '{name}' is damaged.") from None

    def factors(self) -> dict[str, dict[str, Any]]:
        """For each variant, its values of the keys that tell it from the others."""
        settings = {key: variant.settings for key, variant in self.variants.items()}
        peers: dict[tuple[str, str], list[str]] = defaultdict(list)
        for key, variant in self.variants.items():
            for scope in (("", ""), ("tool", variant.tool), ("app", variant.app)):
                peers[scope].append(key)
        factors: dict[str, dict[str, Any]] = {key: {} for key in settings}
        for (group, _), keys in peers.items():
            for name in varying([settings[key] for key in keys]):
                # A tool's keys are compared only with those of the same tool, and so for apps.
                if group_of(name) == group:
                    for key in (key for key in keys if applies(name, settings[key])):
                        factors[key][name] = settings[key].get(name)
        return factors

    def titles(self) -> dict[str, str]:
        """For each variant, a name such as "ppo shop noise=0.2"."""
        titles = {}
        for key, factors in self.factors().items():
            variant = self.variants[key]
            settings = [f"{name}={as_text(value)}" for name, value in factors.items()]
            label = [f"[{variant.label}]"] if variant.label else []
            titles[key] = " ".join([variant.tool, variant.app, *label, *settings])
        return titles


def as_text(value: object) -> str:
    """A value as it would be typed in an override."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if isinstance(value, str):
        return value
    return json.dumps(value, default=str, ensure_ascii=False, separators=(",", ":"))
