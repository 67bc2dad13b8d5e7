"""A small server-rendered app, with one crash of each kind that bare requests aim at."""

from urllib.parse import parse_qs, urlsplit

MENU = """<!doctype html><script src=/app.js></script><nav><a href=/>Home</a>
<a href=/items>Items</a> <a href=/import>Import</a> <a href=/report>Report</a>
<a href=/help>Help</a></nav>"""
ITEM = """<form class=item method=post action=/item><input type=hidden name=id value={}>
<input name=title value="{}" required><textarea name=note></textarea><button>Save</button></form>
<form method=post action="/item/delete?id={}"><button>Delete</button></form>"""
IMPORT = """<form class=import method=post enctype=multipart/form-data><input type=file name=data>
<input type=checkbox name=is_archive><input type=checkbox name=quiet>
<select name=mode><option>add<option>merge</select><button>Import</button></form>"""


def crashing(path):
    return 302, "", {"Location": f"/crash/{path}"}


class Depot:
    """Each crash is a 500 at `/crash/NAME`, so that its fault has that name."""

    BY_USER = frozenset(("foreign_title", "false_archive", "deleted_item", "unclosed_markup"))
    BY_REQUEST = frozenset(("word_as_id", "hidden_parameter"))

    def __init__(self, site):
        self.reset()
        pages = {"/": lambda request: f"{MENU}<h1>Depot</h1>", "/items": self.list_items}
        pages |= {"/item": self.item, "/item/delete": self.delete, "/import": self.upload}
        pages |= {"/report": self.report, "/reset": lambda request: self.reset() or ""}
        site.handlers |= pages
        site.replaced["/help"] = f"{MENU}<p>To link to an item, write <code>[[the item]]</code>."
        site.replaced["/app.js"] = 'const more = (n) => "/items?limit=" + n;'
        for name in self.BY_USER | self.BY_REQUEST:
            site.handlers[f"/crash/{name}"] = lambda request: (500, "Error", {})

    def reset(self):
        self.items = {str(number): f"Item {number}" for number in range(1, 30)}

    def list_items(self, request):
        if not parse_qs(urlsplit(request.path).query).get("limit", ["1"])[0].isdecimal():
            return crashing("hidden_parameter")
        return MENU + "".join(f"<li><a href=/item?id={key}>Item</a>" for key in self.items)

    def item(self, request):
        is_write = request.command == "POST"
        sent = parse_qs(request.body if is_write else urlsplit(request.path).query)
        key, title, note = (sent.get(name, [""])[0] for name in ("id", "title", "note"))
        if key not in self.items:
            return crashing("word_as_id") if is_write and key.isalpha() else (404, "No item", {})
        if not is_write:
            return MENU + ITEM.format(key, self.items[key].replace('"', "&quot;"), key)
        if not title.isascii():
            return crashing("foreign_title")
        if note.startswith("[[") and "]]" not in note:
            return crashing("unclosed_markup")
        self.items[key] = title
        return 303, "", {"Location": "/items"}

    def delete(self, request):
        if request.command == "POST":
            self.items.pop(request.path.rpartition("=")[2], None)
        return 303, "", {"Location": "/items"}

    def upload(self, request):
        if request.command == "GET":
            return MENU + IMPORT
        if all(text in request.body for text in ('"is_archive"', 'filename="sample.txt"', "merge")):
            return crashing("false_archive")
        return 303, "", {"Location": "/items"}

    def report(self, request):
        return f"{MENU}<table><td>All is well" if "1" in self.items else crashing("deleted_item")
