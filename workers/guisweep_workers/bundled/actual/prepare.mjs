// Gives Actual's server a sample budget, through its own API: node prepare.mjs FOLDER
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

const folder = process.argv[2];
const api = createRequire(`${folder}/`)("@actual-app/api");

const probe = createServer().listen(0, "127.0.0.1");
await once(probe, "listening");
const { port } = probe.address();
probe.close();

for (const name of ["data", "client"]) mkdirSync(`${folder}/${name}`);
const env = { ...process.env, ACTUAL_DATA_DIR: `${folder}/data`, ACTUAL_HOSTNAME: "127.0.0.1", ACTUAL_PORT: port };
const server = spawn("node", [`${folder}/node_modules/@actual-app/sync-server/build/app.js`], { env, stdio: "inherit" });
const serverURL = `http://127.0.0.1:${port}`, password = randomUUID();

try {
  for (let tries = 0; tries < 120 && !(await fetch(serverURL).catch(() => null)); tries++) await sleep(500);
  const headers = { "Content-Type": "application/json" };
  await fetch(`${serverURL}/account/bootstrap`, { method: "POST", headers, body: JSON.stringify({ password }) });
  await api.init({ dataDir: `${folder}/client`, serverURL, password });
  await api.runImport("Household", async () => {
    const group = await api.createCategoryGroup({ name: "Home" });
    const [food, garden] = [await api.createCategory({ name: "Groceries", group_id: group }), await api.createCategory({ name: "Garden", group_id: group })];
    const current = await api.createAccount({ name: "Current account" }, 250000);
    await api.createAccount({ name: "Savings", offbudget: true }, 800000);
    const daysAgo = (days) => new Date(Date.now() - days * 864e5).toISOString().slice(0, 10);
    await api.addTransactions(current, [
      { date: daysAgo(20), amount: -4250, payee_name: "Market", category: food },
      { date: daysAgo(9), amount: -1899, payee_name: "Seed shop", category: garden, notes: "beans and leeks" },
      { date: daysAgo(2), amount: -3710, payee_name: "Market" },
    ]);
  });
  await api.shutdown();
} finally {
  server.kill();
}
