"""The benchmark's apps, bugs, splits and referee may change only with its version."""

from dataclasses import replace

import pytest
from written_sweeps import Writer

from guisweep import load
from guisweep.config import benchmark
from guisweep.config.benchmark import pinned
from guisweep.config.expansion import expand
from guisweep.config.pinning import current_entry, dump_entry
from guisweep.tracking.labels import label_variants
from guisweep.tracking.manifest import Manifest
from guisweep.tracking.relaunch import merged, revised_since
from guisweep_dashboards.tables import trial_environment
from guisweep_workers.core import loading

APP = "oscar_3_2_2"


def test_the_benchmark_is_as_its_version_pins_it(project):
    version, apps = pinned()["version"], pinned()["apps"]
    entry = current_entry(version)
    changed = [key for key in ("revision", "splits") if entry[key] != pinned()[key]]
    changed += sorted({name for name, _ in entry["apps"].items() ^ apps.items()})
    assert not changed, (
        f"Version {version} of the benchmark has changed in: {', '.join(changed)}. Run `python -m "
        f"guisweep.config.pinning {version + 1}`, which writes this to conf/benchmark.json:\n"
        + dump_entry(entry | {"version": version + 1})
    )


@pytest.fixture
def pin(project, monkeypatch):
    """A function that pins the shipped files as they are now, as the given version."""
    apps = current_entry(1)["apps"]

    def as_version(number):
        monkeypatch.setitem(pinned(), "version", number)
        monkeypatch.setitem(pinned(), "apps", apps)

    as_version(1)
    return as_version


def manifest(*words):
    return Manifest.of(expand([f"app={APP}", "trials=1", *words]))


def versions(*words):
    return [variant.benchmark for variant in manifest(*words).variants.values()]


def test_only_an_unchanged_app_has_the_version(pin, monkeypatch):
    assert versions("tool=random,ats", "budget.seconds=5") == [1, 1]
    assert versions("app=maze") == [None]
    for change in (
        "app.version=9",
        "app.bugs.offer_with_accent=other",
        "app.properties.has_stock_or_variants.no_element=form",
    ):
        assert versions(change) == [None]
    assert "differs from version 1" in expand([f"app={APP}", "app.version=9"]).notes[0]
    with monkeypatch.context() as patch:
        patch.setattr(benchmark, "file_digest", lambda _: "other sample data")
        assert versions() == [None]
    monkeypatch.setattr(loading, "WEB_REVISION", loading.WEB_REVISION + 1)
    assert versions() == [None]


def test_a_new_version_keeps_a_sweeps_finished_trials_apart(pin):
    first = manifest("trials=2")
    pin(2)
    second = manifest("trials=2")
    assert [*revised_since(second, first).values()] == ["benchmark has changed from version 1 to 2"]
    both = merged(second, first, finished={first.trials[0].key})
    assert [both.variants[trial.variant].benchmark for trial in both.trials] == [1, 2, 2]


def test_versions_are_two_apps_unless_the_user_compares_across_them(pin):
    old = manifest().variants
    pin(2)
    new = {
        key: variant.model_copy(update={"app_revision": 99})
        for key, variant in manifest().variants.items()
    }

    def names(**marks):
        variants = {key: v.model_copy(update=marks) for key, v in (old | new).items()}
        return [(label.contender, label.subject) for label in label_variants(variants).values()]

    (_, first), (_, second) = names()
    assert (first.endswith("benchmark=1"), second) == (True, f"{APP} revision=99 benchmark=2")
    assert names(is_across_versions=True) == [(f"random benchmark={n}", APP) for n in (1, 2)]


def test_a_report_shows_versions_and_compares_them_only_on_request(pin, location, guisweep):
    for number, name in enumerate(("old", "new"), 1):
        pin(number)
        Writer(location, name, f"app={APP} trials=1").attempt("random", 0, number)
    guisweep("export", "old")
    apart, across = (load("old.json.gz", "new", across_versions=a) for a in (False, True))
    assert trial_environment(apart)["Benchmark version"] == ["1", "2"]
    assert "Each is compared only within its version" in apart.verdict.scope
    assert "random benchmark=2 under version 2; random benchmark=1" in across.verdict.scope
    assert (len(apart.pairs), len(across.pairs) > 0) == (0, True)


def test_the_bug_presets_share_one_protocol(project):
    bugs, train = (expand([f"experiment={name}"]) for name in ("bugs", "train_bugs"))
    assert (len(bugs.trials), len(train.trials)) == (5 * 6 * 12, 3 * 6 * 7)
    first = bugs.variants[0].base
    bases = (variant.base for variant in (*bugs.variants, *train.variants))
    assert all(replace(base, tool=first.tool, app=first.app) == first for base in bases)
    assert {variant.base.app.name for variant in train.variants} <= pinned()["apps"].keys()
    assert not any(variant.base.app.config.get("held_out") for variant in train.variants)
