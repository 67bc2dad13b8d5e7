// The helpers that the tests in this folder share. They match guisweep's helpers for Python.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { expect, test, type BrowserContext, type BrowserContextOptions, type CDPSession, type Locator, type Page, type Request } from "@playwright/test";

/** The keys of a property in an app file, such as `no_text`, or those of a shipped property. */
export type Property = Record<string, string | boolean>;

/** What the tests know about the app. Secrets are references to environment variables. */
export interface Settings {
  url: string; // unless APP_URL is set
  origins: string[]; // other origins that the browser may reach
  verify_tls: boolean;
  cookies: Record<string, string>;
  headers: Record<string, string>;
  storage_state: string; // the file in which Playwright has saved a login, or ""
  start_page: Property; // holds there while the user is logged in
  missing_code: string[]; // patterns of the scripts that were missing when the fault was found
  chosen_files: Record<string, string>; // the sample for a file chooser, by its `accept`
  seconds: Record<"poll" | "quiet" | "settle" | "timeout" | "property" | "timer", number>;
  browser: { arguments: string[]; max_tmpdir_length: number; context: BrowserContextOptions };
}

declare const faultTest: any;
const besideTest = (...names: string[]) => resolve(test.info().file, "..", ...names);
const urlPath = (url: string) => decodeURI(new URL(url).pathname.replace(/%(?![0-9a-f]{2})/gi, "%25"));
const reveal = (text: string, escape = (secret: string) => secret) =>
  text.replace(/\$\{oc\.env:\s*(\w+)\s*(?:,([^}]*))?\}/g, (_, name, fallback) => escape(env(name, fallback?.replace(/^[ '"]+|[ '"]+$/g, ""))));
const appUrl = (settings: Settings) => new URL(process.env.APP_URL || reveal(settings.url));

export function env(name: string, fallback?: string): string {
  const value = process.env[name] ?? fallback;
  if (value === undefined) throw new Error(`Set the environment variable ${name}.`);
  return value;
}

/** Returns a `test` whose `app` fixture is the app on its start page, logged in. */
export function appTest(settings: Settings, logIn: (app: App, page: Page) => Promise<void>) {
  const { arguments: args, context, max_tmpdir_length } = settings.browser;
  // Chrome does not start if the path of its temporary folder is long.
  const variables = tmpdir().length > max_tmpdir_length ? { ...process.env, TMPDIR: "/tmp" } : undefined;
  return test.extend<{ app: App }>({
    launchOptions: [({ launchOptions }, use) => use({ executablePath: process.env.CHROMIUM, args, env: variables, ...launchOptions }), { scope: "worker" }],
    viewport: context.viewport,
    locale: context.locale,
    permissions: context.permissions,
    geolocation: context.geolocation,
    ignoreHTTPSErrors: !settings.verify_tls,
    storageState: ({ storageState }, use) => use(settings.storage_state ? savedLogin(settings) : storageState),
    app: async ({ page }, use) => {
      const app = new App(page.context(), settings);
      try {
        await app.start(logIn);
        await use(app);
      } finally {
        await app.devtools?.detach();
      }
    },
  });
}

/** Reads the login that Playwright has saved. One from localhost is moved to the app's current host and port. */
function savedLogin(settings: Settings) {
  const file = reveal(settings.storage_state), app = appUrl(settings);
  const state = { cookies: [], origins: [], ...JSON.parse(readFileSync(file, "utf8").trim()) };
  const areLocal = (host: string) => [host, app.hostname].every((name) => /^\.?(localhost|127\.0\.0\.1|\[?::1\]?)$/i.test(name));
  for (const cookie of state.cookies) {
    // Firefox saves this for a cookie without SameSite, and Chromium would drop it.
    if (cookie.sameSite === "None" && !cookie.secure) cookie.sameSite = "Lax";
    if (areLocal(cookie.domain)) cookie.domain = app.hostname;
    const isSent = `.${app.hostname}`.endsWith(cookie.domain.replace(/^\.?/, "."));
    const hasExpired = cookie.httpOnly && cookie.expires >= 0 && cookie.expires < Date.now() / 1000;
    // Without a login check, the test could run logged out.
    if (isSent && hasExpired && !settings.start_page.element) throw new Error(`The cookie ${cookie.name} in ${file} has expired. Save the login again.`);
  }
  const local: { origin: string }[] = state.origins.filter((saved: { origin: string }) => areLocal(new URL(saved.origin).hostname));
  const moved = local.find((saved) => new URL(saved.origin).port === app.port) ?? local[0];
  if (moved) moved.origin = app.origin;
  return state;
}

/** The app in a browser. Each step and check first waits for the page to settle. */
export class App {
  devtools?: CDPSession;
  private problems: string[] = []; // such as "500 POST /cart" and "error TypeError: ..."
  private missingCode: string[] = [];
  private status = 0; // of the last page, or 0 if it got no response
  private pending = new Set<Request>();
  private activeAt = 0;
  private isSettled = false; // no step has been taken since the last wait
  private url: URL;

  constructor(private context: BrowserContext, private settings: Settings) {
    this.url = appUrl(settings);
  }

  /** The newest tab. */
  get page(): Page {
    return this.context.pages().at(-1)!;
  }

  async start(logIn: (app: App, page: Page) => Promise<void>) {
    const { context, settings } = this, { origin, port, username, password } = this.url;
    const headers = Object.entries(settings.headers).map(([name, value]) => [name, reveal(value)]);
    if (username) headers.push(["authorization", `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64")}`]);
    this.url.username = this.url.password = "";
    const others = settings.origins.map((other) => new RegExp(`^${reveal(other).replace("{port}", port).replace(/\/$/, "").replace(/[.[\]]/g, "\\$&").replaceAll("*", ".*")}$`));
    // As when the fault was found, the browser reaches the app's origins and no others.
    await context.route((url) => url.origin !== origin && !others.some((other) => other.test(url.origin)), (route) => route.abort("blockedbyclient"));
    if (headers.length) await this.sendHeadersToApp(headers);
    await context.addCookies(Object.entries(settings.cookies).map(([name, value]) => ({ name, value: reveal(value), url: origin })));
    await context.addInitScript({ path: besideTest("page_script.js") });
    context.on("console", (message) => message.type() === "error" && this.problems.push(`error ${message.text()}`));
    context.on("weberror", (event) => this.problems.push(`error ${event.error().name}: ${event.error().message}`));
    context.on("request", (request) => (this.pending.add(request), (this.activeAt = Date.now())));
    context.on("response", (response) => this.onRequestEnd(response.request(), response.status()));
    context.on("requestfailed", (request) => this.onRequestEnd(request, 0));
    context.on("page", (page) => this.watch(page).catch(() => {}));
    await this.watch(this.page);
    await this.open(this.url.href);
    expect(this.status, `The app does not answer at ${this.url}`).toBeGreaterThan(0);
    await logIn(this, this.page);
    await this.expectStartPage();
  }

  /** Waits until no request has been under way for a moment. */
  async settle(extraSeconds = 0) {
    const { settle, quiet } = this.settings.seconds, start = Date.now() + 1000 * extraSeconds;
    while (Date.now() < start + 1000 * settle && (this.pending.size || Date.now() < Math.max(this.activeAt, start) + 1000 * quiet)) await this.pause();
    this.pending.clear();
    this.isSettled = true;
  }

  private beforeCheck = async (extraSeconds = 0) => this.isSettled || this.settle(extraSeconds);
  private beforeStep = () => this.beforeCheck().then(() => (this.isSettled = false));

  sample(name: string) {
    return besideTest("samples", name);
  }

  // Steps

  async goto(path: string) {
    await this.beforeStep();
    const url = path.includes("***") ? await this.ask("linkTo", reveal(path, encodeURI)) : reveal(path, encodeURI);
    expect(url, `No link to ${path} is on ${urlPath(this.page.url())}`).toBeTruthy();
    await this.open(new URL(url, this.url).href);
  }

  /** Sends a request such as "POST /cart" from the page, with its session and its tokens. */
  async request(target: string, { fields = [], body, contentType = "", headers = [] }: { fields?: string[][]; body?: string; contentType?: string; headers?: string[][] } = {}) {
    await this.beforeStep();
    const [, method, path] = /^(\S+) (.*)/.exec(target)!;
    const uploads = contentType.startsWith("multipart/") && existsSync(this.sample("")) ? readdirSync(this.sample("")) : [];
    const request = {
      method,
      url: this.url.origin + reveal(path, encodeURI),
      fields: fields.map(([name, value]) => [name, reveal(value)]),
      body: body === undefined ? null : reveal(body),
      contentType,
      headers: headers.map(([name, value]) => [name, reveal(value)]),
      files: Object.fromEntries(uploads.map((name) => [name, readFileSync(this.sample(name), "base64")])),
    };
    expect(await this.ask("sendRequest", request), `${target} cannot be sent from ${urlPath(this.page.url())}`).toBe(true);
  }

  async reset() {
    await this.goto("about:blank");
    await this.open(this.url.href);
  }

  async back() {
    await this.beforeStep();
    const closesPopup = this.context.pages().length > 1 && !(await this.run("window.navigation?.canGoBack"));
    await (closesPopup ? this.page.close() : this.page.goBack({ waitUntil: "domcontentloaded" }));
  }

  async newestTab() {
    await this.beforeCheck();
    return this.page;
  }

  async press(shortcut: string) {
    await this.beforeStep();
    await this.ask("prepareShortcut", shortcut);
    for (const chord of shortcut.split(" ")) await this.sendInput("press", chord);
  }

  async answerNextPrompt(text: string | null) {
    await this.beforeStep();
    await this.ask("answerNextDialog", text);
  }

  dismissNextDialog = () => this.answerNextPrompt(null);
  /** Fills in any field, with the keys that a mask, an editor or a suggestion list needs. */
  fill = (field: Locator, value: string) => this.gesture(field, ["fill", value]);
  submit = (buttonOrField: Locator) => this.gesture(buttonOrField, ["submit"]);
  /** Sends a form, and sends it again without waiting for the response. */
  submitTwice = (buttonOrField: Locator) => this.gesture(buttonOrField, ["submitTwice"]);
  longClick = (widget: Locator) => this.gesture(widget, ["hold"]);
  /** Gives a widget the focus and presses keys, as in "ArrowUp ArrowUp". */
  pressOn = (widget: Locator, keys: string) => this.gesture(widget, ["pressOn", keys]);
  paste = (area: Locator, text: string) => this.gesture(area, ["paste", text]);
  drop = (area: Locator, sample: string) => this.gesture(area, ["drop", sample, readFileSync(this.sample(sample), "base64")]);
  /** Drags within a surface, as in "10% 50% 60% 50%". */
  draw = (surface: Locator, corners: string) => this.gesture(surface, ["draw", corners]);
  scroll = (area: Locator, options?: { until: Locator }) => this.gesture(area, ["scroll"], options?.until);

  async fillIfShown(field: Locator, value: string) {
    await this.beforeCheck();
    if (await field.count()) await this.fill(field, value);
  }

  async drag(source: Locator, target: Locator) {
    await this.gesture(target, ["markDropTarget"]);
    await this.gesture(source, ["drag"]);
  }

  // Checks

  async expectPath(pattern: string) {
    await this.beforeCheck();
    const path = urlPath(this.page.url());
    expect(path, `The test did not get to ${pattern}, but to ${path}`).toMatch(new RegExp(`^${pattern}$`));
  }

  async expectShown(locator: string) {
    await this.beforeCheck();
    const element = reveal(locator, (secret) => JSON.stringify(secret).slice(1, -1));
    expect(await this.violations(this.settings.seconds.timeout, { element }), `${locator} is not on ${urlPath(this.page.url())}`).toEqual([]);
  }

  /** Fails if an error, or a response's status, method and path, matches the pattern. */
  async expectNoProblem(pattern: string) {
    await this.settle(this.settings.seconds.timer);
    const found = this.problems.filter((problem) => new RegExp(pattern, "s").test(problem));
    expect(found, `The browser saw: ${found[0]}`).toEqual([]);
  }

  async expect(property: Property) {
    await this.settle(this.settings.seconds.timer);
    if (property.accessible) await this.run(`(function () {${readFileSync(env("AXE_JS", "node_modules/axe-core/axe.min.js"), "utf8")}\n})()`);
    const found = await this.violations(this.settings.seconds.property, property);
    expect(found, `On ${urlPath(this.page.url())}: ${found[0]}`).toEqual([]);
  }

  /** Fails if the fault may only be hidden: by a frozen or broken page, or a lost login. */
  async expectHealthy() {
    await this.beforeCheck(this.settings.seconds.timer);
    await this.run("true"); // This times out on a frozen page.
    const { status } = this, lost = this.missingCode.filter((path) => !this.settings.missing_code.some((known) => new RegExp(`^${known}$`).test(path)));
    await this.reset();
    await this.expectStartPage();
    expect(lost, `The test proves nothing, since ${lost[0]} did not load`).toEqual([]);
    expect(status > 0 && status < 500, `The test proves nothing, since its last page gave ${status || "no response"}`).toBe(true);
  }

  private async expectStartPage() {
    await this.beforeCheck();
    expect(this.status > 0 && this.status < 500, `The app went down: its start page gives ${this.status || "no response"}`).toBe(true);
    expect(this.status, `The start page gives ${this.status}`).toBeLessThan(400);
    const found = await this.violations(this.settings.seconds.timeout, this.settings.start_page);
    expect(found, `The login failed, or the start page is empty: ${found[0]}`).toEqual([]);
  }

  /** Returns how the page violates a property, after giving it `seconds` to comply. */
  private async violations(seconds: number, property: Property): Promise<string[]> {
    for (const deadline = Date.now() + 1000 * seconds; ; await this.pause()) {
      const found = await this.ask("violations", property);
      if (!found.length || Date.now() > deadline) return found;
    }
  }

  /** Performs the inputs of one of the page script's gestures. */
  private async gesture(widget: Locator, call: string[], until?: Locator) {
    await this.beforeStep();
    const deadline = Date.now() + 1000 * this.settings.seconds.timeout;
    const begin = () => widget.evaluate((element, given) => faultTest.beginGesture(element, given), call);
    for (let step = await begin(); step; ) {
      const [kind, ...inputs] = step;
      if (kind === "blocked") {
        expect(Date.now() < deadline, `${widget} ${inputs[0]}`).toBe(true);
        step = await this.pause().then(begin);
        continue;
      }
      if (kind === "settle") await this.beforeStep();
      if (kind === "upload") await widget.setInputFiles(this.sample(call[1]));
      if (kind === "wait") await this.pause(inputs[0]);
      else for (const event of inputs) await this.sendInput(kind, event);
      step = (await until?.count()) ? null : await this.run("window.faultTest?.nextInput()");
    }
  }

  private async sendInput(kind: string, event: any) {
    const { mouse, keyboard } = this.page, { type, button, clickCount } = event;
    if (kind !== "mouse") return kind === "press" ? keyboard.press(event) : keyboard.insertText(event);
    if (clickCount) return mouse[type === "mousePressed" ? "down" : "up"]({ button, clickCount });
    await mouse.move(event.x, event.y);
    if (type === "mouseWheel") await mouse.wheel(0, event.deltaY);
  }

  /** Unlike `evaluate`, this times out on a frozen page and survives a navigation. */
  private async run(expression: string) {
    const result = await this.page.waitForFunction(`(async () => JSON.stringify({ value: await (${expression}) }))()`);
    return JSON.parse((await result.jsonValue()) as string).value;
  }

  private ask = (name: string, ...given: unknown[]) => this.run(`faultTest.${name}(...${JSON.stringify(given)})`);
  private pause = (seconds = this.settings.seconds.poll) => new Promise((resume) => setTimeout(resume, 1000 * seconds));

  private async open(url: string) {
    await this.page.goto(url, { waitUntil: "domcontentloaded" }).catch((error) => {
      if (!/net::ERR|Download is starting/.test(error.message)) throw error; // `onRequestEnd` has these.
    });
  }

  /** Adds the headers through DevTools. Those of a route would follow a redirect elsewhere. */
  private async sendHeadersToApp(added: string[][]) {
    const devtools = (this.devtools = await this.context.browser()!.newBrowserCDPSession());
    devtools.on("Fetch.requestPaused", ({ requestId, request }) => {
      const byName = new Map([...Object.entries(request.headers), ...added].map(([name, value]) => [name.toLowerCase(), value]));
      const headers = [...byName].map(([name, value]) => ({ name, value }));
      devtools.send("Fetch.continueRequest", { requestId, headers }).catch(() => {}); // The page may have cancelled it.
    });
    await devtools.send("Fetch.enable", { patterns: [{ urlPattern: `${this.url.origin}/*` }] });
  }

  private async watch(page: Page) {
    page.setDefaultTimeout(1000 * this.settings.seconds.timeout);
    page.on("filechooser", async (chooser) => {
      const name = this.settings.chosen_files[(await chooser.element().getAttribute("accept")) ?? ""];
      if (name) await chooser.setFiles(this.sample(name));
    });
    // Playwright calls this before each of its own actions.
    await page.addLocatorHandler(page.locator("html"), () => this.beforeStep(), { noWaitAfter: true });
  }

  /** Records a response, or a failure with status 0. */
  private onRequestEnd(request: Request, status: number) {
    this.pending.delete(request);
    this.activeAt = Date.now();
    const isOurs = /ABORTED|BLOCKED|HTTP_RESPONSE_CODE|CACHE_MISS/.test(request.failure()?.errorText ?? "");
    if (isOurs || !request.url().startsWith("http")) return;
    // A redirect loop is known by its first URL.
    for (let hop: Request | null = request; hop; hop = status ? null : hop.redirectedFrom()) this.problems.push(`${status || "failed"} ${hop.method()} ${urlPath(hop.url())}`);
    if (request.resourceType() === "script" && !(status > 0 && status < 400) && new URL(request.url()).origin === this.url.origin) this.missingCode.push(urlPath(request.url()));
    if (request.isNavigationRequest() && !isInFrame(request)) this.status = status;
  }
}

function isInFrame(request: Request) {
  try {
    return request.frame().parentFrame() !== null;
  } catch {
    return false; // The first request of a pop-up has no frame yet.
  }
}
