"""Tests each pair of contenders over the apps, and groups those that do not differ."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import comb, isnan
from string import ascii_lowercase

import networkx as nx

from guisweep_dashboards.contrasts import BETTER, WORSE
from guisweep_dashboards.measures import (
    BUGS,
    Question,
    area_measure,
    measures_among,
    shared_noun,
)
from guisweep_dashboards.pairs import Pair
from guisweep_dashboards.ranking import Basis, basis_titles, mean_ranks
from guisweep_dashboards.settings import Setting, by_name
from guisweep_dashboards.statistics.blocked import Block
from guisweep_dashboards.statistics.significance import hochberg, holm

MAIN, SPEED, FAULTS, BUG_COUNT, COVERAGE_GAIN = "main", "speed", "faults", "bugs", "coverage"
# Above this, only pairs with the baseline or with the best-ranked contender are tested.
MAX_CONTENDERS_FOR_ALL_PAIRS = 60


@dataclass(frozen=True, eq=False)
class Contest:
    """All pairwise tests under one condition, over the apps that share contenders."""

    title: str
    condition: str
    basis: Basis  # each app's main measure
    baseline: str
    tests: Mapping[str, Mapping[tuple[str, str], Pair]]  # by question; each pair in one order
    focus: str = ""  # if set, only the pairs with this contender were tested
    chosen_order: Sequence[str] = ()

    @property
    def reference(self) -> str:
        """The contender that every row of a table is compared with."""
        return self.focus or self.baseline

    @property
    def noun(self) -> str:
        return shared_noun(self.basis.values())

    @property
    def incomplete(self) -> list[str]:
        """The contenders that have results on only some of the apps."""
        return [name for name in self.order if len(self.subjects(name)) < len(self.basis)]

    @property
    def counts_bugs(self) -> bool:
        return next(iter(self.basis.values())).counts_bugs

    @cached_property
    def by_coverage(self) -> "Contest | None":
        """If the tools are ranked by bugs, the same contest on coverage."""
        if not self.tests[COVERAGE_GAIN]:
            return None
        basis = _question_basis(self.basis, COVERAGE_GAIN)
        return replace(self, basis=basis, tests={MAIN: self.tests[COVERAGE_GAIN]})

    @property
    def correction(self) -> str:
        return "Hochberg" if self.focus else "Holm"

    @property
    def rows(self) -> list[str]:
        """The contenders in the user's order, or else the best first and the unranked last."""
        failing = {name for setting in self.basis for name in setting.failures}
        names = [*self.order, *sorted(failing.difference(self.order))]
        return [name for name in self.chosen_order if name in names] or names

    def row_pair(self, name: str, question: str = MAIN) -> Pair | None:
        """Return the test of a contender against the baseline, or of the focus against it."""
        if self.focus:
            return self.pair(self.focus, name, question)
        return self.pair(name, self.baseline, question)

    def pair(self, contender: str, rival: str, question: str = MAIN) -> Pair | None:
        tests = self.tests[question]
        if swapped := tests.get((rival, contender)):
            return swapped.swapped()
        return tests.get((contender, rival))

    def pairs(self, question: str = MAIN) -> list[Pair]:
        """Return each tested pair once, with the better-placed contender first."""
        found = (self.pair(*names, question) for names in combinations(self.order, 2))
        return [pair for pair in found if pair]

    @cached_property
    def beaten(self) -> dict[str, set[str]]:
        """For each contender, those that it is better than."""
        beaten: dict[str, set[str]] = {name: set() for name in mean_ranks(self.basis)}
        for pair in self.tests[MAIN].values():
            if pair.verdict == BETTER:
                beaten[pair.contender].add(pair.rival)
            elif pair.verdict == WORSE:
                beaten[pair.rival].add(pair.contender)
        return beaten

    @cached_property
    def order(self) -> list[str]:
        """The contenders, sorted by wins minus losses and then by ratio to the reference."""
        ranks = mean_ranks(self.basis)

        def sort_key(name: str) -> tuple[float, ...]:
            losses = sum(name in losers for losers in self.beaten.values())
            pair = self.pair(name, self.reference)
            ahead = pair.direction * (pair.ratio.estimate - 1) if pair else 0
            ahead = 0 if isnan(ahead) else ahead
            return losses - len(self.beaten[name]), -ahead, ranks[name]

        return sorted(ranks, key=sort_key)

    @cached_property
    def leaders(self) -> list[str]:
        """The smallest set of contenders that each beat all the rest. It may be empty."""
        for size in range(1, len(self.order)):
            if all(self.beaten[name] >= set(self.order[size:]) for name in self.order[:size]):
                return self.order[:size]
        return []

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """The maximal sets with no significant difference, by letter. Sets may overlap."""
        if self.focus:
            return {}  # The others were not tested against each other.
        ties: nx.Graph[str] = nx.complete_graph(self.order)
        ties.remove_edges_from(names for names, p in self.tests[MAIN].items() if p.is_significant)
        positions = sorted(
            sorted(map(self.order.index, clique)) for clique in nx.find_cliques(ties)
        )
        return {_letter(n): [self.order[p] for p in group] for n, group in enumerate(positions)}

    def subjects(self, contender: str) -> list[str]:
        """The apps on which a contender has results."""
        return [s.subject for s, measure in self.basis.items() if contender in s.samples(measure)]

    def failing_subjects(self, contender: str) -> list[str]:
        """The apps on which a contender does not work."""
        return [setting.subject for setting in self.basis if contender in setting.failures]

    def letters(self, contender: str) -> str:
        return " ".join(letter for letter, names in self.groups.items() if contender in names)


def make_contests(
    settings: Sequence[Setting], baseline: str, user: Question | None = None
) -> list[Contest]:
    """Test the pairs under every condition, with one correction for all of them."""
    user = user or Question()
    bases = list(_bases(by_name(settings)))
    tests = {}
    for question in (MAIN, SPEED, FAULTS, BUG_COUNT, COVERAGE_GAIN):
        measures = [_question_basis(basis, question) for basis in bases]
        tests[question] = _corrected(measures, baseline, user.focus)
    contests = []
    for index, (basis, title) in enumerate(zip(bases, basis_titles(bases), strict=True)):
        condition = next(iter(basis)).condition
        contest_tests = {question: by_contest[index] for question, by_contest in tests.items()}
        contests.append(
            Contest(title, condition, basis, baseline, contest_tests, user.focus, user.order)
        )
    return contests


def _question_basis(basis: Basis, question: str) -> Basis:
    """Return the measure that a question is tested on, for each app where it is asked."""
    measures = {}
    for setting, main in basis.items():
        coverage = setting.coverage_measure if main.counts_bugs else None
        by_question = {
            MAIN: main,
            SPEED: area_measure(coverage or main),
            FAULTS: measures_among(["faults"])[0],
            BUG_COUNT: None if main == BUGS else BUGS,
            COVERAGE_GAIN: coverage,
        }
        if measure := by_question[question]:
            measures[setting] = measure
    return measures


def _bases(settings: Sequence[Setting]) -> Iterator[Basis]:
    """Group the apps that have the same condition and are linked by shared contenders."""
    measures = {setting: measure for setting in settings if (measure := setting.main_measure)}
    linked: nx.Graph[object] = nx.Graph()
    for setting, measure in measures.items():
        scope = setting.condition, measure.direction
        linked.add_edges_from((setting, (scope, name)) for name in setting.samples(measure))
    for part in nx.connected_components(linked):  # in the order in which the settings were added
        yield {setting: measure for setting, measure in measures.items() if setting in part}


def _corrected(
    bases: Sequence[Basis], baseline: str, focus: str
) -> list[dict[tuple[str, str], Pair]]:
    tested, untested = [], 0
    for basis in bases:
        ranks = mean_ranks(basis)
        names = list(combinations(ranks, 2))
        if focus:
            names = [both for both in names if focus in both]
        elif len(ranks) > MAX_CONTENDERS_FOR_ALL_PAIRS:
            chosen = {baseline, min(ranks, key=ranks.__getitem__)}
            names = [both for both in names if chosen.intersection(both)]
            untested += comb(len(ranks), 2) - len(names)
        tested.append(list(_tested(basis, names)))
    family = untested + sum(map(len, tested))
    all_pairs = [pair for pairs in tested for pair in pairs]
    correct = hochberg if focus else holm
    blocked = correct([pair.p for pair in all_pairs], family)
    by_app = correct([float(p.across_apps.p) if p.across_apps else 1 for p in all_pairs], family)
    corrected = (
        replace(pair, p_holm=p_holm, apps_p_holm=apps_p_holm, family=family)
        for pair, p_holm, apps_p_holm in zip(all_pairs, blocked, by_app, strict=True)
    )
    return [{(p.contender, p.rival): next(corrected) for p in pairs} for pairs in tested]


def _tested(basis: Basis, names: Sequence[tuple[str, str]]) -> Iterator[Pair]:
    samples = {setting: setting.samples(measure) for setting, measure in basis.items()}
    for first, second in names:
        if shared := [setting for setting in basis if {first, second} <= samples[setting].keys()]:
            blocks = [(samples[setting][first], samples[setting][second]) for setting in shared]
            measure = basis[shared[0]]
            pair = Pair(first, second, blocks, shared, measure.direction, measure.counts_bugs)
            yield pair.tested(_failed_blocks(basis, first, second))


def _failed_blocks(basis: Basis, first: str, second: str) -> dict[str, list[Block]]:
    """For each of two tools, both tools' scores on the apps where only that one does not work."""
    failed: dict[str, list[Block]] = {first: [], second: []}
    for setting, measure in basis.items():
        cells = [setting.cells.get(name) for name in (first, second)]
        scores = [cell.values[measure] for cell in cells if cell and measure in cell.values]
        if len(scores) == 2 and len(names := failed.keys() & setting.failures) == 1:
            failed[names.pop()].append((scores[0], scores[1]))
    return failed


def _letter(index: int) -> str:
    rounds, place = divmod(index, len(ascii_lowercase))
    return ascii_lowercase[place] + (str(rounds + 1) if rounds else "")
