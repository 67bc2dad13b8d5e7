"""Makes a Roundup tracker with a few issues: prepare.py FOLDER. Runs in Roundup's environment."""

import secrets
import subprocess
import sys
from pathlib import Path

import roundup.instance
from roundup.date import Date
from roundup.password import Password

SETTINGS = {
    "tracker_web": "http://127.0.0.1/",
    "mail_domain": "example.com",
    "mail_host": "localhost",
    "mail_debug": "mail.txt",  # in the tracker's folder, instead of being sent
    "web_login_attempts_min": "0",  # no limit, so that a lost login can always be redone
    "web_dynamic_compression": "no",
    "password_pbkdf2_default_rounds": "1000",
}
ISSUES = (
    ("Search ignores the second word", "bug", "unread", "search"),
    ("Export the list as a spreadsheet", "feature", "chatting", "export"),
    ("The start page is slow", "urgent", "in-progress", "speed"),
    ("A typo in the help", "wish", "resolved", "docs"),
)


def prepare(home: str) -> None:
    settings = ",".join(f"{name}={value}" for name, value in SETTINGS.items())
    admin = Path(sys.executable).with_name("roundup-admin")
    subprocess.run([admin, "-i", home, "install", "classic", "sqlite", settings], check=True)
    tracker = roundup.instance.open(home)
    tracker.init(Password(secrets.token_hex(), config=tracker.config))
    db = tracker.open("admin")
    db.tx_Source = "cli"
    developer = db.user.create(username="developer", address="developer@example.com", roles="User")
    for title, priority, status, keyword in ISSUES:
        db.issue.create(
            title=title,
            priority=db.priority.lookup(priority),
            status=db.status.lookup(status),
            keyword=[db.keyword.create(name=keyword)],
            assignedto=developer,
            messages=[db.msg.create(content=f"{title}.", author=db.getuid(), date=Date("."))],
        )
    db.commit()
    db.close()


if __name__ == "__main__":
    prepare(sys.argv[1])
