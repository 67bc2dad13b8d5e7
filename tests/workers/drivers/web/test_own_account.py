import pytest
from driving import offered

USERS = """<table><tr><td>ada<td><button id=other>Delete</button>
<tr><td>tester<td><button id=own>Delete</button>
<tr><td>grace<td><button id=third>Delete</button></table>"""


def form(field):
    return f"<form method=post>{field}<button id=own>Send</button></form>"


@pytest.fixture
def shows_own(visit, site):
    def shows_own(path, content, **keys):
        site.replaced[path] = f"<!doctype html><button id=other>Other</button>{content}"
        url = site.url.replace("://", "://tester:word@") + path
        actions = offered(visit(url, **keys))
        assert any("other" in action for action in actions)
        return any("#own" in action for action in actions)

    return shows_own


@pytest.mark.parametrize(
    ("path", "content", "is_offered"),
    [
        ("/a", form("<input name=new type=password>"), False),
        ("/a", form("<input name=title value=tester>"), False),
        ("/a", form("<input name=new_username>"), False),
        ("/profile", form("<input name=email type=email>"), False),
        ("/a", "<button id=own>Delete my account</button>", False),
        ("/a", "<a id=own href=/account/close>Leave us</a>", False),
        ("/users", USERS, False),
        ("/posts", USERS, True),
        ("/products", form("<input name=name>"), True),
        ("/profile", form("<textarea name=bio></textarea>"), True),
    ],
)
def test_what_could_end_the_login_is_not_offered(shows_own, path, content, is_offered):
    assert shows_own(path, content) is is_offered


@pytest.mark.parametrize("keys", [{"restart": "true"}, {"exclude": {"account": False}}])
def test_it_is_offered_if_the_app_can_be_made_fresh_or_the_file_says_so(shows_own, keys):
    assert shows_own("/a", "<button id=own>Delete my account</button>", **keys)
