import importlib
import os
import sys


def home():
    return "home"  # home


def first():
    return "".join(  # first
        [
            "fir",
            "st",
        ]
    )


def second():
    return "second"  # second


def reload():
    os.execv(sys.executable, [sys.executable, *sys.argv])  # reload


def long():
    return importlib.import_module("site_code.long").run()


def modules():
    return sys.modules["sitecustomize"].__file__, importlib.util.find_spec("pytest")
