"""Carries out a template's next try, and plans further ones from its result."""

from collections.abc import Callable
from dataclasses import replace

from guisweep_workers.core.model import Action
from guisweep_workers.core.recent import Recent
from guisweep_workers.core.requests import link_request, query_pairs, query_string
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.requests.catalog import Catalog
from guisweep_workers.tools.requests.drawing import FILL_ATTEMPTS, Drawer
from guisweep_workers.tools.requests.parts import Changes
from guisweep_workers.tools.requests.plans import Task, Try, hand_made_changes, user_changes
from guisweep_workers.tools.requests.sender import Result
from guisweep_workers.tools.requests.templates import Template
from guisweep_workers.tools.requests.vocabulary import Vocabulary

# The first priority of each task that comes back, and the factor by which it then falls.
_RECURRING = {
    Task.COMBINE: (0.9, 0.88),
    Task.EXAMPLE: (0.6, 0.93),
    Task.ADD: (0.7, 0.75),
    Task.STACK: (0.22, 1.0),
}
# For the halves of a try with an unusual outcome: new in the trial, new for its template, or known.
_SPLIT_FACTORS = 0.95, 0.75, 0.55
_MAX_UNUSUAL = 10  # outcomes in a row, after which the base is checked
_MAX_EFFECTIVE, _MAX_OUTCOMES = 20, 10_000
_GONE = (404, 405, 410)


class Trier:
    """`send` takes a request and its page. It also reads what the response offers."""

    def __init__(
        self,
        exploration: Exploration,
        catalog: Catalog,
        vocabulary: Vocabulary,
        send: Callable[[Action, str], Result],
        *,
        mutates: bool,
    ) -> None:
        self._catalog, self._vocabulary, self._send = catalog, vocabulary, send
        self._drawer, self._rng = Drawer(exploration, vocabulary, mutates=mutates), exploration.rng
        self._mutates = mutates
        self._outcomes = Recent[int, None](_MAX_OUTCOMES)  # hashes
        self._times_added = Recent[str, int](_MAX_OUTCOMES)  # by the name of a parameter

    def take_next(self, template: Template) -> Result | None:
        """Return the result of the next try, or None if it had nothing to send."""
        planned = template.next_try()
        if planned.task is Task.ESTABLISH:
            return self.establish(template)
        if planned.task is Task.REPEAT:
            return self._sent(template, template.accepted) if template.accepted else None
        if planned.task is Task.OTHER_METHOD:
            return self._sent(template, _by_other_method(self._drawer.request(template, {})))
        if planned.task is not Task.CHANGE:
            planned = Try.making(planned.priority, self._draw(template, planned))
        return self._change(template, planned) if planned.slots else None

    def establish(self, template: Template) -> Result:
        """Send valid input, whose outcome all later tries are compared with."""
        if template.form and template.effort.sent and not template.attempts:
            self._send(link_request(template.page), template.page)  # It may have changed.
        if template.form and (template.attempts or not template.accepted):
            template.base = self._drawer.fills(template, self._catalog.browser_input(template))
        result = self._sent(template, self._drawer.request(template, {}))
        self._note_base(template, result)
        return result

    def adopt(self, template: Template, result: Result) -> None:
        """Take the result of a link that has just been opened, so that it is not opened again."""
        template.next_try()
        template.seconds.add(result.seconds)
        self._note_base(template, result)

    def _note_base(self, template: Template, result: Result) -> None:
        usual = template.usual = template.outcome(result.reply)
        template.is_new(usual)
        is_accepted = template.is_accepted(result.reply)
        template.attempts, template.unusual = 0 if is_accepted else template.attempts + 1, 0
        if not usual.statuses or usual.statuses[0] in _GONE:
            template.is_lost, template.weight = True, 0.8 * template.weight
        elif template.form and 0 < template.attempts <= FILL_ATTEMPTS:
            # If every kind is refused, the last attempt goes back to the first, which is likeliest.
            template.plan([Try(1.6 / template.attempts**0.3, Task.ESTABLISH)])
        elif not template.is_planned:
            # Where the base fails already, most changes only repeat that failure.
            template.weight *= 0.15 if usual.faults else 1 if is_accepted else 0.6
            self._plan(template)

    def _plan(self, template: Template) -> None:
        template.is_planned, tasks = True, list[Task]()
        if template.form:
            template.plan(user_changes(template.fields, template.base, self._rng))
            tasks += [Task.COMBINE, Task.EXAMPLE]
        if template.is_write:
            template.plan([Try(0.55, Task.REPEAT)])
        if self._mutates:
            template.plan(hand_made_changes(template.parts, template.fields, template.slots))
            template.plan([Try(0.6 if template.is_write else 0.3, Task.OTHER_METHOD)])
            tasks += [Task.ADD]
        tasks += [Task.STACK] * bool(template.form or self._mutates)
        # A handler of writes seldom reads more than its form has.
        factors = {Task.ADD: 0.5} if template.is_write else {}
        template.plan(Try(_RECURRING[task][0] * factors.get(task, 1), task) for task in tasks)

    def _draw(self, template: Template, planned: Try) -> Changes:
        """Draw the changes of a task that comes back for as long as it has any."""
        drawer, task, changes = self._drawer, planned.task, {}
        if task is Task.ADD:
            changes, *others = drawer.additions(template) or [{}]
            template.plan(Try.making(0.7 * planned.priority, other) for other in others)
        elif task is Task.STACK:
            changes = drawer.stack(template)
        else:
            changes = (drawer.combination if task is Task.COMBINE else drawer.examples)(template)
        # The vocabulary may yet grow.
        factor = _RECURRING[task][1] if changes else 0.5 * (task in (Task.ADD, Task.EXAMPLE))
        if (priority := planned.priority * factor) > 0.01:
            template.plan([Try(priority, task)])
        return changes

    def _change(self, template: Template, planned: Try) -> Result:
        result = self._sent(template, self._drawer.request(template, planned.changes))
        if result.reply.document is None:
            return result
        outcome = template.outcome(result.reply)
        is_new_here, is_unusual = template.is_new(outcome), outcome != template.usual
        is_new = result.new_code > 0 or hash(outcome) not in self._outcomes
        self._outcomes[hash(outcome)] = None
        template.effort.gains += 0.1 * is_new
        if is_unusual or result.new_code > 0:
            template.plan(planned.halves(_SPLIT_FACTORS[0 if is_new else 1 if is_new_here else 2]))
            if len(planned.slots) == 1 and planned.slots[0] not in template.slots:
                self._plan_added(template, planned)
        if result.new_code > 0 and not outcome.faults:
            template.effective = [*template.effective[1 - _MAX_EFFECTIVE :], planned.changes]
        is_refused = not template.is_accepted(result.reply) or bool(outcome.faults)
        template.unusual = template.unusual + 1 if is_unusual and is_refused else 0
        if template.unusual == _MAX_UNUSUAL:
            template.plan([Try(planned.priority + 0.01, Task.ESTABLISH)])
        return result

    def _plan_added(self, template: Template, planned: Try) -> None:
        """An added parameter has had an effect, so it gets all the tries of the request's own."""
        (slot,) = planned.slots
        if (name := f"{slot.name}=") not in template.added:
            template.added.add(name)
            values = self._vocabulary.values(slot.name)
            tries = [Try.making(0.7, {slot: (value,)}) for value in values]
            tries += hand_made_changes(template.parts, {}, [slot])
            # Requests that take the same parameter often share the code that reads it.
            times = self._times_added[slot.name] = self._times_added.get(slot.name, 0) + 1
            template.plan(added._replace(priority=added.priority / times) for added in tries)
            template.effective = [*template.effective[1 - _MAX_EFFECTIVE :], planned.changes]

    def _sent(self, template: Template, request: Action) -> Result:
        result = self._send(request, template.page)
        for effort in (template.effort, template.route_effort):
            effort.sent, effort.gains = effort.sent + 1, effort.gains + result.gain
        template.seconds.add(result.seconds)
        template.weight *= 0.1 if result.has_left_page else 1
        if template.is_accepted(result.reply) and request.target.startswith(template.parts.method):
            template.accepted = request
        return result


def _by_other_method(request: Action) -> Action:
    """Send a write as a GET, or a GET as a POST. A handler may expect only one of the two."""
    method, _, url = request.target.partition(" ")
    if method == "GET":
        return replace(request, target=f"POST {url}", fields=tuple(query_pairs(url)))
    short = [pair for pair in (*query_pairs(url), *request.fields) if len(pair[1]) < 100][:20]
    return replace(
        link_request(url.partition("?")[0] + query_string(short)), headers=request.headers
    )
