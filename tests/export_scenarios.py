"""Small apps with a test case each, and the verdict that every exported form must give."""

import json
from dataclasses import dataclass, field, replace

from sites import PAGES

from guisweep_workers.core import fault_identity as identity
from guisweep_workers.core.model import Fault

GO = {"click": "#go"}
BUTTON = "<button id=go>Go</button>"
NO_FAULT = identity.exception("Error: never thrown")
# An action on a widget that has gone: our own message, or Playwright's.
GONE = "is not on the page|Timeout 6000ms"
IMPATIENT = {"wait_seconds": 2}  # for the scenarios that must wait until the time is up


@dataclass(frozen=True)
class Scenario:
    page: str  # the start page, at /NAME
    steps: list
    error: str = ""  # a pattern for the test's error message, or "" if it must pass
    fault: Fault = NO_FAULT
    keys: dict = field(default_factory=dict)  # of the app file
    login: list = field(default_factory=list)
    checks: list = field(default_factory=list)  # in place of the fault's
    other_faults: list = field(default_factory=list)  # which the test checks for too
    is_replayed: bool = False  # by the driver, which then names the widgets
    has_slow_timers: bool = False
    notes: str = ""  # that the steps leave on the page


def on_click(script):
    return f'<button id=go onclick="{script}">Go</button>'


def violated(kind="property", **expectation):
    return identity.violation(kind, "rule", "it is violated", "/", expectation)


def shows(html):
    return on_click(f"this.outerHTML = '{html}'")


RULES = "def adds_up(page):\n    assert page.texts('#sum') == ['3'], 'the sum is wrong'\n"
WORKER = "new Worker(window.URL.createObjectURL(new Blob(['null.work()'])))"
GRAPHQL = identity.error_in_body("POST", "/graphql", "INTERNAL_SERVER_ERROR", "total", "no", "")
# Each kind of fault: the page that has it, the fault and the error message.
FAULTS = {
    "exception": (
        on_click("null.fire()"),
        identity.exception("TypeError: Cannot read properties of null (reading 'fire')"),
        "saw: error .*reading 'fire'",
    ),
    "rejection": (
        on_click("Promise.reject(new Error('lost'))"),
        identity.exception("Error: lost", kind="rejection"),
        "saw: error .*lost",
    ),
    "console_error": (
        on_click("console.error('bad', 'state')"),
        identity.exception("bad state", kind="console_error"),
        "saw: error bad state",
    ),
    "worker_error": (
        on_click(WORKER),
        identity.exception("TypeError: Cannot read properties of null (reading 'work')"),
        "saw: error .*reading 'work'",
    ),
    "server_error": (
        on_click("fetch('/status/503', {method: 'POST'})"),
        identity.http_error_fault(500, "POST", "/status/500"),
        "saw: 503 POST /status/503",
    ),
    "broken_link": (
        "<a id=go href=/status/404>Go</a>",
        identity.http_error_fault(404, "GET", "/status/404"),
        "saw: 404 GET /status/404",
    ),
    "no_answer": (
        "<a id=go href=/hang-up>Go</a>",
        identity.no_answer("GET", "/hang-up", "the connection was closed"),
        "saw: failed GET /hang-up",
    ),
    "redirect_loop": (
        "<a id=go href=/redirect?/loop>Go</a>",
        identity.redirect_loop("GET", "/redirect"),
        "saw: failed GET /redirect",
    ),
    "error_in_body": (
        on_click("fetch('/graphql', {method: 'POST'})"),
        GRAPHQL,
        "saw: error body POST /graphql INTERNAL_SERVER_ERROR",
    ),
    "down": (
        "<a id=go href=/blank.html onclick=\"document.cookie = 'down=1'\">Go</a>",
        identity.down("it exited"),
        "The app went down: its start page gives 503",
    ),
    "property": (
        shows("Balance: -5"),
        violated(no_text="Balance: -"),
        '"Balance: -" shows',
    ),
    "shipped_property": (
        shows("Total: NaN"),
        violated("raw_value", no_raw_value="NaN"),
        '"NaN" shows',
    ),
    "python_property": (
        shows("<p id=sum>4</p>"),
        violated(python="rules.py:adds_up"),
        "the sum is wrong",
    ),
    "accessibility": (
        shows("<input>"),
        violated("accessibility", accessible="label"),
        "Form elements must have labels",
    ),
}
SCENARIOS = {
    name: Scenario(page, [GO], error, fault) for name, (page, fault, error) in FAULTS.items()
}

# This page does nearly what each of those does, but has none of their faults.
FIXED = """<button id=go>Go</button><script>
go.onclick = () => {
  console.error("another error");
  for (const url of ["/status/200", "/redirect?/blank.html"]) fetch(url);
  fetch("/status/200", { method: "POST" });
  new Worker(window.URL.createObjectURL(new Blob(["self.work?.()"])));
  go.outerHTML = "Balance: 5 <p id=sum>3</p> <input aria-label=Name>";
};
</script>"""
FIXED_FAULTS = [fault for name, (_, fault, _) in FAULTS.items() if name != "python_property"]
SCENARIOS["all_fixed"] = Scenario(FIXED, [GO], other_faults=FIXED_FAULTS)
SCENARIOS["python_property_fixed"] = Scenario(FIXED, [GO], fault=FAULTS["python_property"][1])

FORM = {"token": "***", "tag": ["a", "it's"], "file": "sample.txt"}
SCENARIOS["request"] = Scenario(
    "<h1>Upload</h1><input type=hidden name=token value=fresh><meta name=csrf content=from-meta>",
    [
        {"request": "POST /status/200", "value": '{"id": 1}'},
        {
            "request": "POST /upload?token=***",
            "fields": FORM,
            "content_type": "multipart/form-data",
            "headers": {"x-csrftoken": "***"},
        },
    ],
    "saw: 500 POST /upload",
    identity.http_error_fault(500, "POST", "/upload"),
)

LATE = identity.exception("Error: late")
SCENARIOS |= {
    "hang": Scenario(
        on_click("setTimeout(() => { for (;;); }, 100)"),
        [GO],
        "(?i)time ?d? ?out",
        identity.stall("hang", "The page froze", "/"),
        IMPATIENT,
    ),
    "error_after_a_timer": Scenario(
        on_click("setTimeout(() => { throw new Error('late') }, 2000)"),
        [GO],
        "saw: error .*late",
        LATE,
        has_slow_timers=True,
    ),
    # A test that could not make its check must fail.
    "last_widget_gone": Scenario("<h1>Cart</h1>", [GO], GONE, keys=IMPATIENT),
    "first_widget_gone": Scenario(BUTTON, [{"type": "#a", "value": "a"}, GO], GONE, keys=IMPATIENT),
    "widget_disabled": Scenario(
        "<button id=go disabled>Go</button>", [GO], "is disabled|Timeout 6000ms", keys=IMPATIENT
    ),
    "widget_covered": Scenario(
        f"{BUTTON}<div style='position: fixed; inset: 0'></div>",
        [GO],
        "is covered|Timeout 6000ms",
        keys=IMPATIENT,
    ),
    "option_gone": Scenario(
        "<select><option>a</select>",
        [{"select": "select", "value": "b"}],
        "does not have the option",
        keys=IMPATIENT,
    ),
    "page_moved": Scenario(
        f"{BUTTON}<script>history.replaceState(0, '', '/elsewhere')</script>",
        [GO],
        "did not get to /page_moved, but to /elsewhere",
    ),
    "script_missing": Scenario(
        f"{BUTTON}<script src=/lost.js></script>", [GO], "since /lost.js did not load"
    ),
    "last_page_broken": Scenario(
        "<a id=go href=/status/500>Go</a>", [GO], "its last page gave 500"
    ),
    "goal_missed": Scenario(
        BUTTON, [GO], "#paid is not on /goal_missed", keys=IMPATIENT, checks=[("shown", "#paid")]
    ),
}

LOG_IN = [{"submit": "button", "fields": {"[name=password]": "${oc.env:APP_PASSWORD}"}}]
WRONG = [{"submit": "button", "fields": {"[name=password]": "${oc.env:UNSET,wrong}"}}]
PRIVATE = {"url": "/private", "login": {"check": "#inside"}}
SCENARIOS |= {
    "login": Scenario(
        "", [GO], "saw: error .*bad key", identity.exception("Error: bad key"), PRIVATE, LOG_IN
    ),
    "wrong_password": Scenario(
        "", [GO], "The login failed", keys={"url": "/private", **IMPATIENT}, login=WRONG
    ),
    "login_lost": Scenario(
        on_click("document.cookie = 'id=; max-age=0'"),
        [{"goto": "/login_lost"}, GO],
        "The login failed.*#inside does not show",
        keys=PRIVATE | IMPATIENT,
        login=LOG_IN,
    ),
}

# Each page notes what it receives, in storage, so that the note outlasts pages and tabs.
SAY = """<p id=said></p><script>
say = (what) => (said.textContent = localStorage.said = `${localStorage.said ?? ""}${what};`);
said.textContent = localStorage.said ?? "";
</script>"""


def taking(page, *steps_and_notes, **keys):
    """Returns a scenario that passes if each step has its effect, and nothing else happens."""
    steps, notes = zip(*steps_and_notes, strict=True)
    text = "".join(f"{note};" for note in notes if note)
    checks = [("shown", f"#said:text({json.dumps(text, ensure_ascii=False)})"), ("healthy", None)]
    keys = {"is_replayed": True, "checks": checks, "notes": text} | keys
    return Scenario(page + SAY, list(steps), **keys)


FIELDS = """<label>Name <input onchange="say(value)"></label>
<input placeholder=Find onkeyup="event.key == 'z' && say(value)">
<label><input type=checkbox onchange="say(checked)"> Keep</label>
<label>Kind <select onchange="say(value)"><option>a<option value=v>b</select></label>
<input type=file onchange="say(files[0].name)">
<input id=todo onkeydown="event.key == 'Enter' && say(value)">
<form onsubmit="say(a.value + b.value); return false">
<input id=a oninput="b.hidden = false"><input id=b hidden><button id=send>Send</button></form>"""
MOUSE = """<a href=#a>Save</a> <button onclick="say('save')"><i></i>Save <b>3</b></button>
<button onclick="say('open')">Open</button> <button>Open all</button>
<ul><li><b class=x>x</b><li><b class=x onclick="say('second')">x</b></ul>
<u data-testid=twice ondblclick="say('twice')">u</u>
<s oncontextmenu="say('menu'); return false">s</s> <em onmouseenter="say('over')">e</em>
<div id=card draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</div>
<div id=bin ondragover="return false" style="height: 50px"
 ondrop="say(event.dataTransfer.getData('text')); return false"></div>
<canvas width=400 height=50 onpointerdown="start = event.x"
 onpointerup="say(Math.round(event.x - start))"></canvas>"""
NESTED = """<div id=open><template shadowrootmode=open>
<button onclick="say('open')">Deep</button></template></div><x-box id=box></x-box>
<iframe style="margin: 40px" srcdoc="<button onclick=parent.say(confirm())>In</button>
<input type=checkbox onchange=parent.say('ticked')>"></iframe>
<script>
box.attachShadow({mode: "closed"}).innerHTML = `<button onclick="say('closed')">Shut</button>`;
</script>"""
DIALOGS = """<button id=ask onclick="say(confirm('Sure?'))">Ask</button>
<button id=named onclick="say(prompt('Name?'))">Name</button>
<button id=pick onclick="file.click()">Pick</button>
<dialog id=modal oncancel="say('escaped')">Modal</dialog>
<button id=show onclick="modal.showModal()">Show</button>
<script>
const file = Object.assign(document.createElement("input"), {type: "file", accept: ".csv"});
file.onchange = () => say(file.files[0].name);
addEventListener("keydown", (event) => event.ctrlKey && event.key == "k" && say("shortcut"));
</script>"""
TABS = """<a id=tab href=/tabs?popup target=_blank>Tab</a>
<button id=go onclick="say(location.search || 'home')">Go</button>"""
SLOW = """<div id=box style="height: 100px; overflow: auto"><div style="height: 2000px"></div></div>
<button id=row hidden onclick="say('row'); setTimeout(() => (late.hidden = false), 1500)">A</button>
<button id=late hidden onclick="say('late')">Late</button>
<form onsubmit="say(word.value); return false"><button id=send disabled>Send</button>
<input id=word oninput="setTimeout(() => (send.disabled = false), 1500)"></form>
<script>box.onscroll = () => (row.hidden = Math.abs(box.scrollTop - 180) > 40)</script>"""
KEYS = """<input id=mask onbeforeinput="event.data?.length > 1 && event.preventDefault()"
 onchange="say(value)">
<input id=city oninput="cities.innerHTML = /er/.test(value) ? '<li>Berlin' : ''">
<ul id=cities onclick="say(event.target.textContent)"></ul>
<div id=editor contenteditable onkeyup="event.key == 'w' && say(textContent)">old</div>"""

SCENARIOS |= {
    "fields": taking(
        FIELDS,
        ({"type": "label input", "value": "Ada"}, ""),
        ({"type": "[placeholder]", "value": "xyz"}, "Ada;xyz"),
        ({"type": "[type=checkbox]", "value": "true"}, "true"),
        ({"select": "select", "value": "b"}, "v"),
        ({"upload": "[type=file]", "value": "sample.csv"}, "sample.csv"),
        ({"enter": "#todo", "value": "🙂 a"}, "🙂 a"),
        ({"submit": "#send", "fields": {"#a": "1", "#b": "2", "#absent": "3"}}, "12"),
    ),
    "mouse": taking(
        MOUSE,
        ({"click": 'button:text("Save 3")'}, "save"),
        ({"click": 'button:text("Open")'}, "open"),
        ({"click": 'b:text("x"):nth(2)'}, "second"),
        ({"double_click": "u"}, "twice"),
        ({"right_click": "s"}, "menu"),
        ({"hover": "em"}, "over"),
        ({"drag": "#card", "value": "#bin"}, "card"),
        ({"draw": "canvas", "value": "10% 50% 60% 50%"}, "200"),
    ),
    "frames_and_shadow_roots": taking(
        NESTED,
        ({"click": "#open >>> button"}, "open"),
        ({"click": "x-box >>> button"}, "closed"),
        ({"click": "iframe >>> button", "dismiss": True}, "false"),
        ({"type": "iframe >>> input", "value": "true"}, "ticked"),
    ),
    "dialogs": taking(
        DIALOGS,
        ({"click": "#ask", "dismiss": True}, "false"),
        ({"click": "#ask"}, "true"),
        ({"click": "#named", "answer": "Bob"}, "Bob"),
        ({"click": "#pick"}, "sample.csv"),
        ({"click": "#show"}, ""),
        ("escape", "escaped"),
        ({"key": "Control+k"}, "shortcut"),
    ),
    "tabs": taking(
        TABS,
        ({"click": "#tab"}, ""),
        (GO, "?popup"),
        ("back", ""),
        ({"goto": "/tabs?second"}, ""),
        (GO, "?second"),
        ("back", ""),
        (GO, "home"),
        ({"goto": "/blank.html"}, ""),
        ("reset", ""),
    ),
    "late_widgets": taking(
        SLOW,
        ({"scroll": "#box"}, ""),
        ({"click": "#row"}, "row"),
        ({"click": "#late"}, "late"),
        ({"submit": "#word", "fields": {"#word": "sent"}}, "sent"),
        is_replayed=False,
    ),
    "masks_and_suggestions": taking(
        KEYS,
        ({"type": "#mask", "value": "Ab+c d"}, ""),
        ({"type": "#city", "value": "er<choose>Paris"}, "Ab+c d;Berlin"),
        ({"type": "#editor", "value": "new"}, "new"),
    ),
}
HANDS = """<div id=area tabindex=0 onpaste="say(event.clipboardData.getData('text'))">Rows</div>
<div id=zone ondragover="return false" ondrop="say(event.dataTransfer.files[0].type); return false">
Zone</div>
<button id=hold onmousedown="start = Date.now()" onmouseup="say(Date.now() - start > 1000)">
Hold</button> <div id=board tabindex=0 onkeydown="say(event.key)">Board</div>
<form onsubmit="say('sent'); return false"><button id=send>Send</button></form>
<a href=/hard/example_file.csv>Example</a>
<input type=file accept=.csv onchange="say(files[0].name)">
<div role=button style="width: 1px; height: 1px" aria-label=Speak onclick="say('spoken')"></div>"""
COMPOSITE_FIELDS = {
    "#size": "<option 2>",
    "span.box": "Oak",
    "#from": "<option 1>",
    "#until": "2030-07-20<date>",
    "#gift": "true",
    "#slow": "true",
    "#shops": "<option 2>",
    "#shade": "4",
    "#born": "1990-06-15",
    "#tag": "red<enter>",
}
COMPOSITE_VALUES = "Large Oak 3.6. 22.6. true Slow South 4 15/06/1990 red"
SCENARIOS |= {
    "composites": taking(
        (PAGES / "forms/composites.html").read_text().partition("</script>")[2],
        ({"submit": "#go", "fields": COMPOSITE_FIELDS}, COMPOSITE_VALUES),
    ),
    "paste_drop_and_hold": taking(
        HANDS,
        ({"paste": "#area", "value": "a,b"}, "a,b"),
        ({"drop": "#zone", "value": "sample.png"}, "image/png"),
        ({"long_click": "#hold"}, "true"),
        ({"press": "#board", "value": "ArrowUp End"}, "ArrowUp;End"),
        ({"submit": "#send", "twice": True}, "sent;sent"),
        ({"upload": "[type=file]", "value": "<example>"}, "example_file.csv"),
        ({"click": "[role=button]"}, "spoken"),
    ),
    "frame_of_another_origin": taking(
        """<div style="height: 1200px"></div><script>onmessage = ({data}) => say(data)</script>
        <iframe src=ALLOWED/forms/in_frame.html style="padding: 30px"></iframe>""",
        ({"submit": "iframe >>> #go", "fields": {"iframe >>> #word": "a<enter>"}}, "a;a"),
        ({"upload": "iframe >>> #file", "value": "sample.csv"}, "sample.csv"),
        keys={"origins": {"request": ["ALLOWED"]}},
    ),
    "socket_error": Scenario(
        on_click("new WebSocket(`ws://${location.host}/socket?1011`)"),
        [GO],
        "saw: error .*socket /socket closed with 1011",
        identity.socket_error("/socket", "closed with 1011"),
    ),
}
SCENARIOS["unnamed_fields"] = replace(SCENARIOS["fields"], is_replayed=False)

RECORD = {"key": "me", "valueEncoded": {"o": [{"k": "name", "v": "Ada"}], "id": 1}}
STORE = {"name": "users", "autoIncrement": False, "indexes": [], "records": [RECORD]}
COOKIE = {"name": "id", "value": "saved", "domain": "localhost", "path": "/", "expires": -1}
STORAGE_STATE = {
    "cookies": [COOKIE | {"httpOnly": False, "secure": False, "sameSite": "None"}],
    "origins": [
        {
            "origin": "http://localhost:3000",
            "localStorage": [{"name": "team", "value": "blue"}],
            "indexedDB": [{"name": "auth", "version": 1, "stores": [STORE]}],
        }
    ],
}
# The test replaces ALLOWED and FOREIGN with the URLs of two more servers.
SESSION = """<a href="/session?nonce=Qm83-zp05&id=1">A</a><a href="/session?token=Qm83-zp05">B</a>
<button id=go>Go</button><script>
const read = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
go.onclick = async () => {
  const urls = ["ALLOWED/status/200", "/redirect?ALLOWED/status/201", "FOREIGN/status/200"];
  await Promise.allSettled(urls.map((url) => fetch(url)));
  await navigator.clipboard.writeText("copied");
  const users = (await read(indexedDB.open("auth"))).transaction("users").objectStore("users");
  const { name } = await read(users.get("me"));
  const cookies = document.cookie.split("; ").sort(), copied = await navigator.clipboard.readText();
  const hasMouse = matchMedia("(hover: hover)").matches;
  say([...cookies, localStorage.team, name, copied, hasMouse].join(" "));
};
</script>"""
SCENARIOS["session"] = taking(
    SESSION,
    ({"goto": "/session?nonce=***&id=1"}, ""),
    ({"click": 'a[href="/session?token=***"]'}, ""),
    (GO, "id=saved theme=dark blue Ada copied true"),
    is_replayed=False,
    keys={
        "url": "ada:secret@/session",
        "origins": {"request": ["ALLOWED"]},
        "login": {
            "storage_state": "auth.json",
            "headers": {"X-Team": "blue-team"},
            "cookies": {"theme": "dark"},
        },
    },
)
