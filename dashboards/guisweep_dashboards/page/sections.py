"""Decides which sections the page has, and in what order."""

from guisweep_dashboards.analysis import Analysis

_FOR_AN_ENGINEER = ("changes", "job", "faults", "unreached", "steps")
_FOR_A_JOB = ("changes", "job", "unreached", "faults", "steps")


def sections_of(analysis: Analysis) -> dict[str, str]:
    """Return each section's label in the menu, by the name of its template.

    A comparison opens with its verdict. A job, or a single tool, opens with what broke.
    """
    results = analysis.results
    has_faults = bool(analysis.answer.on_faults(analysis.faults) or len(results.findings))
    is_one_tool = len(results.contenders) == 1 and not results.search
    is_about_faults = bool(results.job) or (is_one_tool and has_faults)
    # One tool under several settings of an app is a comparison too.
    is_compared = not is_one_tool or len(results.settings) > results.trials["app"].nunique()
    sections = {
        "changes": ("Changes", len(results.changes)),
        "job": ("Result", results.job),
        "ranking": ("Verdict", is_compared or not is_about_faults),
        "search": ("Search", results.search),
        "measures": ("Measures", analysis.measures),
        "curves": ("Curves", analysis.charts),
        "faults": ("Faults", has_faults),
        "steps": ("Steps", len(results.steps)),
        "unreached": ("Not reached", len(results.unreached)),
        "code": ("Code", analysis.exclusive),
        "states": ("States", len(results.states)),
        "trials": ("Trials", True),
    }
    first = _FOR_A_JOB if results.job else _FOR_AN_ENGINEER if is_about_faults else ()
    return {name: sections[name][0] for name in (*first, *sections) if sections[name][1]}
