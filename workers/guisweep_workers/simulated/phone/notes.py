"""The simulated app: a notebook of 62 pages in 27 activities, with eight planted faults."""

from guisweep_workers.simulated.phone.pages import (
    Failure,
    If,
    Item,
    button,
    dialog,
    field,
    label,
    page,
    rows,
    switch,
)

PACKAGE = "org.guisweep.notes"
FIRST_PAGE = "home"
FIRST_LISTS = {
    # The last ends in half an emoji, as a title that was cut short does.
    "notes": ("Groceries", "Ideas", "Packing list \ud83d"),
    "folders": ("Home", "Work"),
}

_QUOTE = Failure("fatal", "android.database.sqlite.SQLiteException: syntax error", "Index.find")
_MINUTES = Failure("fatal", 'java.lang.NumberFormatException: For input string: ""', "Alarm.parse")
_RESTORE = Failure("acra", "java.lang.IndexOutOfBoundsException: Index: 0, Size: 0", "Bin.restore")
_CROP = Failure("custom", "java.lang.NullPointerException: bitmap is null", "CropView.onLayout")
_MERGE = Failure("fatal", "java.util.ConcurrentModificationException", "Importer.merge")
_LEAVE = Failure("fatal", "java.lang.IllegalStateException: no owner is left", "Team.leave")
_DENOISE = Failure("native", "libdenoise.so", "denoise_frame")
_VERIFY = Failure("anr", "Input dispatching timed out", "Archive.verify")
_OFFLINE = Failure("caught", "java.net.UnknownHostException: Unable to resolve host", "Sync.push")

PAGES = {
    "home": page(
        "Main",
        "Notes",
        button("New note", "editor"),
        button("Search", "search"),
        button("Library", "library"),
        rows("notes", "note", on_hold="note_actions"),
        on_menu="home_menu",
    ),
    "home_menu": dialog(
        "More", button("Sort", "back; sorting"), button("Settings", "back; settings")
    ),
    "sorting": dialog("Sort by", button("Title", "back"), button("Date", "back")),
    "note_actions": dialog(
        "Note", button("Pin", "back"), button("Delete", "move notes bin; set binned; back")
    ),
    "editor": page(
        "Editor",
        "New note",
        field("Title"),
        field("Text"),
        button("Attach", "attach"),
        button("Save", If("Title", "add notes Title; back", "untitled", str.strip)),
    ),
    "untitled": dialog("A note needs a title"),
    "attach": dialog(
        "Attach",
        button("Photo", "back; ask CAMERA camera denied"),
        button("Recording", "back; ask RECORD_AUDIO recorder denied"),
    ),
    "denied": dialog("This needs a permission"),
    "camera": page("Camera", "Camera", switch("Flash"), button("Shutter", "preview")),
    "preview": page("Camera", "Your photo", button("Retake", "back"), button("Crop", "crop")),
    "crop": page("Crop", "Crop", switch("Square"), button("Done", "back"), on_turn=_CROP),
    "recorder": page("Recorder", "Recorder", button("Record", "recording")),
    "recording": page("Recorder", "Recording", button("Stop", "back; playback")),
    "playback": page("Recorder", "Playback", button("Play"), button("Effects", "effects")),
    "effects": dialog("Effects", button("Louder", "back"), button("Reduce noise", _DENOISE)),
    "note": page(
        "Note",
        "Note",
        label("Nothing is written here yet."),
        button("Remind me", "reminder"),
        button("Checklist", "checklist"),
        button("Send", "leave"),
        on_swipe="history",
    ),
    "history": page("Note", "Earlier versions", button("Compare", "compare")),
    "compare": page("Compare", "Differences", label("The versions are the same.")),
    "reminder": page("Reminder", "Reminder", button("Tomorrow", "back"), button("Soon", "soon")),
    "soon": page(
        "Reminder",
        "Remind me in",
        field("Number of minutes"),
        button("Set", If("Number of minutes", "back; back", _MINUTES, str.isdecimal)),
    ),
    "checklist": page(
        "Checklist", "Checklist", field("Task", "add tasks Task"), rows("tasks", "task")
    ),
    "task": dialog("Task", button("Tick off", "move tasks done; back")),
    "search": page(
        "Search", "Search", field("Words", If("Words", _QUOTE, "results", lambda t: "'" in t))
    ),
    "results": page("Search", "Results", button("Filters", "filters"), rows("notes", "note")),
    "filters": dialog("Filters", switch("Pinned only"), switch("With photos")),
    "library": page(
        "Library",
        "Library",
        button("Folders", "folders"),
        button("Bin", "bin"),
        button("Statistics", "statistics"),
    ),
    "folders": page(
        "Folders", "Folders", button("New folder", "new_folder"), rows("folders", "folder")
    ),
    "new_folder": dialog("New folder", field("Name"), button("Create", "add folders Name; back")),
    "folder": page(
        "Folders",
        "Folder",
        button("Share", If("signed_in", "team", "sign_in")),
        rows("notes", "note"),
    ),
    "team": page(
        "Team",
        "Shared with",
        field("Email"),
        button("Invite", "add members Email"),
        button("Leave", "leave_team", needs="members"),
        rows("members", "member"),
    ),
    "member": dialog("Member", switch("May edit")),
    "leave_team": dialog("Leave this folder?", button("Leave", _LEAVE)),
    "bin": page(
        "Bin",
        "Bin",
        button("Empty", "empty_bin", needs="bin"),
        button("Restore", If("bin", "move bin notes", _RESTORE), needs="binned"),
        rows("bin", ""),
    ),
    "empty_bin": dialog("Delete for good?", button("Delete", "clear bin; back")),
    "statistics": page("Statistics", "This week", label("12 notes"), on_swipe="yearly"),
    "yearly": page("Statistics", "This year", label("340 notes"), button("Streaks", "streaks")),
    "streaks": page("Streaks", "Streaks", label("5 days in a row")),
    "settings": page(
        "Settings",
        "Settings",
        button("Appearance", "appearance"),
        button("Account", If("signed_in", "account", "sign_in")),
        button("Backup", "backup"),
        *map(switch, ("Spelling", "Line numbers", "Autosave", "Sounds", "Previews", "Undo bar")),
        *map(switch, ("Word count", "Vibration", "Wide margins")),
        button("Privacy", "privacy"),
        button("About", "about"),
    ),
    "appearance": page("Settings", "Appearance", switch("Dark"), button("Font", "font")),
    "font": dialog("Font", button("Serif", "back"), button("Sans", "back")),
    "sign_in": page(
        "Account",
        "Sign in",
        field("Email"),
        Item("password", "Password"),
        button("Sign in", If("Email", "set signed_in; back; account", "wrong", lambda t: "@" in t)),
    ),
    "wrong": dialog("That is no email address"),
    "account": page(
        "Account", "Account", button("Sync now", _OFFLINE), button("Devices", "devices")
    ),
    "devices": page("Devices", "Devices", button("Pair", "pairing")),
    "pairing": page("Devices", "Looking for devices", Item("spinner", "Searching")),
    "backup": page(
        "Backup",
        "Backup",
        button("Back up now", "set saved; saved"),
        button("Archives", "archives", needs="saved"),
        button("Import", "import"),
    ),
    "saved": dialog("The backup is made"),
    "archives": page("Backup", "Archives", button("Send", "leave"), button("Verify", _VERIFY)),
    "import": page("Import", "Import from", button("A file", "leave"), button("An app", "source")),
    "source": page("Import", "What to take", switch("Photos"), button("Next", "conflicts")),
    "conflicts": page("Import", "Duplicates", switch("Merge"), button("Next", "summary")),
    "summary": page("Import", "Ready", button("Start", If("Merge", _MERGE, "imported"))),
    "imported": page(
        "ImportReport", "Imported", label("Nothing was lost."), button("Done", "home")
    ),
    "privacy": page("Settings", "Privacy", switch("Hide previews"), button("Lock", "lock")),
    "lock": page(
        "Lock",
        "Choose a PIN",
        field("PIN number"),
        button("Next", If("PIN number", "locked", "bad_pin", str.isdecimal)),
    ),
    "bad_pin": dialog("A PIN has only digits"),
    "locked": page("Lock", "The lock is on", button("Recovery", "recovery")),
    "recovery": page("Recovery", "Recovery words", label("Write these down.")),
    "about": page("About", "About", button("Website", "leave"), button("Licences", "licences")),
    "licences": page("About", "Licences", label("Apache-2.0")),
    # Only a handler of crashes opens this one, and nothing opens the last.
    "error": page("Error", "Something went wrong", button("Restart", "home")),
    "widget": page("WidgetSetup", "Widget", label("Choose a note.")),
}
