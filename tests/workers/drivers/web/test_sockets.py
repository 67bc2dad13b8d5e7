"""Apps that talk over a WebSocket."""

import json
import time

import pytest
from driving import do, texts

PAGE = """<!doctype html><button id=go onclick="wire.send('go')">Go</button><p id=out></p><script>
const wire = new WebSocket(`ws://${location.host}/socket`);
wire.onopen = () => wire.send("join");
wire.onmessage = ({ data }) => (out.textContent = data.slice(0, 20));
</script>"""
PYTHON = (
    'Traceback (most recent call last):\n  File "app.py", line 3, in go\n    1 / 0\nKeyError: 7\n'
)
ELIXIR = """** (ArithmeticError) bad argument in arithmetic expression
    (shop 0.1.0) lib/shop_web/cart_live.ex:12: ShopWeb.CartLive.handle_event/3
    (phoenix_live_view 1.0.0) lib/channel.ex:508: anonymous fn/3 in Channel.view_handle_event/3
"""


@pytest.fixture
def talk(visit, site):
    def talk(on_go, on_join=lambda: "joined", **keys):
        site.replaced["/page"] = PAGE
        site.on_message = lambda text: on_go() if text == "go" else on_join()
        return visit("page", **keys)

    return talk


def test_a_page_is_read_once_its_socket_has_joined(talk):
    assert "joined" in texts(talk(str, lambda: time.sleep(0.9) or "joined"))


def test_a_join_that_never_gets_a_reply_is_waited_for_only_once(talk, site):
    driver = talk(str, str)
    site.on_message = lambda text: time.sleep(1.5) or "joined"
    do(driver, "reset")
    assert "joined" not in texts(driver)


@pytest.mark.parametrize(("code", "kinds"), [(1011, ["socket_error"]), (1000, []), (1008, [])])
def test_only_a_close_for_an_internal_error_is_a_fault(visit, site, code, kinds):
    opening = f"new WebSocket(`ws://${{location.host}}/socket?{code}`)"
    site.replaced["/page"] = f"<button onclick='{opening}'>Go</button>"
    do(driver := visit("page"), "click button")
    do(driver, "click button")
    assert sorted({fault.kind for fault in driver.faults()}) == kinds


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (f"42{json.dumps(['failed', {'detail': PYTHON}])}", "KeyError: 7, in go (app.py:3)"),
        ('{"error":"An unexpected error occurred invoking \'Go\'."}\x1e', "invoking 'Go'."),
        ('["4","5","lv:1","phx_error",{}]', "phx_error"),
        (
            '{"payload":{"errors":[{"message":"no","extensions":{"code":"INTERNAL"}}]}}',
            "INTERNAL no",
        ),
        ('{"error":"The name is taken."}', None),
        ('{"help":"What to do about an internal server error"}', None),
    ],
)
def test_an_exception_in_a_reply_is_a_fault(talk, reply, message):
    do(driver := talk(lambda: reply), "click #go")
    assert [fault.message.endswith(message) for fault in driver.faults()] == [True] * bool(message)


@pytest.mark.parametrize(
    ("printed", "cause"),
    [
        (PYTHON, "KeyError: 7, in go (app.py:3)"),
        (ELIXIR, "in ShopWeb.CartLive.handle_event/3 (cart_live.ex:12)"),
    ],
)
def test_a_traceback_in_the_log_is_a_fault_after_a_message(talk, tmp_path, printed, cause):
    def fail():
        with log.open("a") as file:
            file.write(printed)
        return "done"

    (log := tmp_path / "server.log").touch()
    driver = talk(fail, log=str(log))
    fail()
    do(driver, "hover #go")
    assert driver.faults() == []
    do(driver, "click #go")
    (fault,) = driver.faults()
    assert (fault.kind, fault.has_code, fault.cause.endswith(cause)) == ("server_log", True, True)
