// Runs at the start of every Node.js process of the app, and reports V8's block coverage when asked.
const { randomUUID } = require("node:crypto");
const { renameSync, writeFileSync } = require("node:fs");
const { Session } = require("node:inspector");
const { connect } = require("node:net");
const { fileURLToPath } = require("node:url");

const { folders, spool, port } = JSON.parse(process.env.GUISWEEP_NODE_COVERAGE);
const session = new Session();
session.connect();
session.post("Profiler.enable");
// Without counts, V8 leaves out a later run of a function that takes all of its branches.
session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });

/** Writes what has run since the last time. A session within the process answers at once. */
function report() {
  session.post("Profiler.takePreciseCoverage", (error, taken) => {
    const scripts = (taken?.result ?? [])
      .map(({ url, functions }) => [url.startsWith("file:") ? fileURLToPath(url) : url, functions])
      .filter(([path]) => folders.some((folder) => path.startsWith(folder)));
    if (!scripts.length) return;
    const draft = `${spool}/${randomUUID()}`;
    try {
      writeFileSync(draft, JSON.stringify(Object.fromEntries(scripts)));
      renameSync(draft, `${draft}.json`);
    } catch {
      // The trial is over, and its workspace gone.
    }
  });
}

const meter = connect({ host: "127.0.0.1", port, noDelay: true });
meter.on("data", (request) => (report(), meter.write(request)));
meter.on("error", () => {});
meter.unref();
process.on("exit", report);
