"""Computes, once, everything that the page and the exported files show."""

from guisweep_dashboards import tables, verdict_tables
from guisweep_dashboards.bugs import bug_tables
from guisweep_dashboards.curves import make_charts, survival_chart
from guisweep_dashboards.exclusive import exclusive_code
from guisweep_dashboards.faults import SCORED_GROUPS, fault_summaries, faults_sentence
from guisweep_dashboards.ranking import make_rankings
from guisweep_dashboards.report_caveats import report_caveats
from guisweep_dashboards.results import Results
from guisweep_dashboards.settings import all_measures
from guisweep_dashboards.text_table import Table
from guisweep_dashboards.trend_plots import trend_plots
from guisweep_dashboards.trend_tables import trend_sentences, trends_table


class Analysis:
    """All the tables, charts and sentences of one report."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.measures = all_measures(results.settings)
        self.rankings = make_rankings(results.settings)
        self.caveats = list(report_caveats(results))
        self.survival = survival_chart(results)
        self.charts = [*make_charts(results), *filter(None, [self.survival])]
        self.faults = fault_summaries(results)
        self.faults_sentence = faults_sentence(results, self.faults)
        self.bug_tables = bug_tables(results, self.faults)
        self.trend_plots = list(trend_plots(results.trend_tests, results.styles))
        self.trend_sentences = list(trend_sentences(results.trend_tests))
        self.trends_table = trends_table(results.trend_tests)
        self.exclusive = exclusive_code(results)

    def paper_tables(self) -> list[Table]:
        """Return every table that has rows, for the LaTeX and Markdown files."""
        results = self.results
        by_ranking = (tables.ranking_table, tables.ranks_table)
        by_measure = (tables.means_table, tables.values_table, tables.tests_table)
        by_contest = (verdict_tables.standings_table, verdict_tables.pairs_table)
        made = [
            *(make(contest) for contest in results.verdict.compared for make in by_contest),
            *self.bug_tables,
            self.trends_table,
            *(plot.values_table() for plot in self.trend_plots),
            *(make(ranking) for ranking in self.rankings for make in by_ranking),
            *(make(results, measure) for measure in self.measures for make in by_measure),
            *([results.search.importance_table()] if results.search else []),
            *(tables.faults_table(results, self.faults, group) for group in SCORED_GROUPS),
            tables.exclusive_table(results, self.exclusive),
            tables.progress_table(results),
            tables.losses_table(results),
        ]
        return [table for table in made if table.rows]
