"""Checks and hashes a trial's tool, app, model and classifier."""

from dataclasses import replace
from functools import cache
from typing import Any

from guisweep.config.benchmark import with_benchmark
from guisweep.config.environment import hashed_values, variables_in
from guisweep.config.fingerprints import Content, Fingerprinter
from guisweep.config.interpolation import has_interpolation
from guisweep.config.sweep import Variant, filled_in, variant_key
from guisweep.config.trees import texts
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.secrets import REFERENCE, reveal
from guisweep_workers.core.trial import Component, Trial, is_model
from guisweep_workers.core.yaml_files import read_yaml
from guisweep_workers.entry.checks import AppFacts, ToolFacts, check_app, check_model, check_tool
from guisweep_workers.scripts.recording_files import read_recordings


class VariantMaker:
    """Checks and hashes each distinct tool and app once."""

    def __init__(self, fingerprinter: Fingerprinter) -> None:
        self.variables: set[str] = set()
        self._fingerprinter = fingerprinter
        self._tools: dict[str, tuple[ToolFacts, Content, dict[str, str]]] = {}
        self._classifier = cache(fingerprinter.classifier)
        self._apps: dict[str, tuple[AppFacts, Content, dict[str, str]]] = {}

    def variant(self, label: str, template: Trial) -> Variant:
        first = filled_in(template)
        tool_facts, tool_content, tool_variables = self._tool(first.tool)
        facts, app_content, app_variables = self._app(first.app)
        environment = tool_variables | app_variables
        version = first.app.config.get("version")
        version = None if version is None else reveal(str(version))
        interpolated = has_interpolation([template.tool.config, template.app.config])
        base = replace(template if interpolated else first, seed=0)
        if is_model(base.llm):
            self._check_variables(f"llm '{base.llm.name}'", base.llm.config)
            check_model(base.llm)
            environment |= hashed_values("llm", variables_in(base.llm.config))
        classifier = (
            self._classifier(base.classifier) if base.clickability == "classifier" else None
        )
        contents = (tool_content, app_content, classifier)
        key = variant_key(base, version, tuple(c.digest for c in contents if c), environment)
        variant = Variant(key, label, base, interpolated, facts, tool_facts, version, *contents)
        return replace(variant, environment=environment)

    def _tool(self, tool: Component) -> tuple[ToolFacts, Content, dict[str, str]]:
        if (identity := repr(tool)) not in self._tools:
            self._check_variables(f"tool '{tool.name}'", tool.config)
            facts = check_tool(tool)
            typed = []
            for step in (s for path in facts.seeds for test in read_recordings(path) for s in test):
                typed.append([step.value, step.answer])
                self._check_variables(step.where, typed[-1])
            content = self._fingerprinter.content(tool, seeds=facts.seeds)
            environment = hashed_values("tool", variables_in(tool.config, typed))
            self._tools[identity] = (facts, content, environment)
        return self._tools[identity]

    def _app(self, app: Component) -> tuple[AppFacts, Content, dict[str, str]]:
        if (identity := repr(app)) not in self._apps:
            self._check_variables(f"app '{app.name}'", app.config)
            facts = check_app(app)
            scripts = []
            for path in facts.files:
                if path.suffix.lower() in (".yaml", ".yml"):
                    scripts.append(read_yaml(path, as_text=True))
                    self._check_variables(str(path), scripts[-1])
            content = with_benchmark(app, self._fingerprinter.app_content(app, facts))
            environment = hashed_values("app", variables_in(app.config, scripts))
            self._apps[identity] = (facts, content, environment)
        return self._apps[identity]

    def _check_variables(self, where: str, config: Any) -> None:
        for text in texts(config):
            self.variables.update(match[1] for match in REFERENCE.finditer(text))
            try:
                reveal(text)
            except InputError as error:
                raise InputError(f"{where}: {error}") from None
