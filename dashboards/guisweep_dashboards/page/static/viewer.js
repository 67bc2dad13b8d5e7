// The trial viewer: a list of steps, and beside it the step that was chosen.

const STEP_FIELDS = ["number", "seconds", "action", "typed", "performed", "url", "state", "requests", "faults"];
const TRIALS = DATA.viewer.trials.map((trial) => ({
  ...trial,
  steps: trial.steps.map((row) => Object.fromEntries(STEP_FIELDS.map((name, i) => [name, row[i]]))),
}));

/** A state on a map is given as its graph and its place there, and any other as its picture. */
function pictureOfState(number) {
  const state = DATA.viewer.states[number];
  return Array.isArray(state) ? DATA.graphs[state[0]].states[state[1]].picture : state;
}

/** The fewest steps by which one trial got to a state of a map from a fresh app, or nothing. */
function walkTo(graph, place) {
  let best;
  for (const trial of TRIALS) {
    let start = 0;
    for (const [index, step] of trial.steps.entries()) {
      if (step.number !== index + 1) break; // Steps are left out from here on.
      if (step.action === "restart") start = index + 1;
      const [ownGraph, ownPlace] = DATA.viewer.states[step.state];
      const isShorter = !best || index + 1 - start < best.length;
      if (ownGraph === graph && ownPlace === place && isShorter) best = { trial, start, length: index + 1 - start };
    }
  }
  return best && { trial: best.trial, steps: best.trial.steps.slice(best.start, best.start + best.length).filter((step) => step.performed) };
}

class TrialViewer {
  constructor(figure) {
    this.figure = figure;
    this.menu = figure.querySelector("select");
    this.list = figure.querySelector(".trace");
    this.details = figure.querySelector(".step");
    this.menu.append(...TRIALS.map(({ title }, index) => html("option", { value: index }, title)));
    this.menu.addEventListener("change", () => this.open(TRIALS[this.menu.value], 0));
    for (const button of figure.querySelectorAll("[data-move]")) {
      button.addEventListener("click", () => this.move(button.dataset.move));
    }
    this.list.addEventListener("keydown", (event) => {
      const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (by) event.preventDefault();
      if (by) this.move(by);
    });
    this.open(TRIALS[0], 0);
  }

  show(runId, number) {
    const trial = TRIALS.find(({ id }) => id === runId);
    if (!trial) return;
    this.open(trial, Math.max(0, trial.steps.findIndex((step) => step.number === number)));
    this.figure.closest("section").scrollIntoView();
  }

  open(trial, index) {
    this.trial = trial;
    this.menu.value = TRIALS.indexOf(trial);
    this.list.replaceChildren(...trial.steps.map((step, i) => {
      const follows = step.number === (trial.steps[i - 1]?.number ?? 0) + 1;
      const kinds = [step.faults.length && "faulty", !step.performed && "skipped", !follows && "after-gap"];
      const item = html("li", { value: step.number, class: kinds.filter(Boolean).join(" ") }, step.action);
      item.addEventListener("click", () => this.choose(i));
      return item;
    }));
    this.choose(index);
  }

  move(by) {
    const { steps } = this.trial;
    const faulty = steps.flatMap((step, index) => (step.faults.length ? [index] : []));
    const next = by === "fault" ? faulty.find((index) => index > this.index) ?? faulty[0] : this.index + Number(by);
    if (steps[next]) this.choose(next);
  }

  choose(index) {
    const step = this.trial.steps[(this.index = index)], item = this.list.children[index];
    this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    item.setAttribute("aria-current", "step");
    const below = item.offsetTop + item.offsetHeight - this.list.clientHeight;
    this.list.scrollTop = Math.min(item.offsetTop, Math.max(this.list.scrollTop, below + 60));
    const picture = pictureOfState(step.state), code = (text) => html("code", {}, text);
    const part = (title, items) => (items.length ? [html("h4", {}, title), html("ul", {}, ...items.map((own) => html("li", {}, ...own)))] : []);
    const faultLink = (id) => {
      const details = [...document.querySelectorAll("details.fault")].find((own) => own.id.endsWith(`-${id}`));
      return details ? html("a", { href: `#${details.id}` }, DATA.faults[id] ?? id) : code(id);
    };
    this.details.replaceChildren(
      html("h4", {}, `Step ${step.number}, at ${step.seconds} s`),
      html("p", {}, code(step.action), step.performed ? " led to " : " found no such widget on ", code(step.url)),
      ...part("Faults", [...new Set(step.faults)].map((id) => [faultLink(id)])),
      picture ? html("img", { src: picture, alt: "The screen after the step" }) : html("p", { class: "no-picture" }, "The report has no screenshot of this state."),
      ...part("Input", step.typed.map(([field, value]) => [field && `${field}: `, value ? code(value) : "(empty)"])),
      ...part("Requests", step.requests.map((request) => [code(request)])),
    );
  }
}

const VIEWER = TRIALS.length ? new TrialViewer(document.querySelector(".viewer")) : null;
