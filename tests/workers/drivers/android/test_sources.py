"""Named devices, and emulators, whose program is a stand-in."""

import psutil
import pytest
from phones import as_physical, as_shared_server, install_emulator
from waiting import alive

from guisweep_workers.core.errors import DriverError, InputError
from guisweep_workers.core.trial import DeviceAssignment
from guisweep_workers.drivers.android import sdk
from guisweep_workers.drivers.android.sources import check_named, open_device
from guisweep_workers.drivers.android.stand_in_process import stand_in


@pytest.fixture
def server(monkeypatch):
    with as_shared_server(monkeypatch) as server:
        yield server


@pytest.fixture
def calls(tmp_path, monkeypatch):
    return install_emulator(tmp_path, monkeypatch)


def test_emulators_boot_on_ports_of_their_own_and_are_shut_down(server, calls):
    assert sdk.virtual_devices() == ["small_phone", "unbootable"]
    assert sdk.acceleration() == (False, "/dev/kvm is not found")
    with (
        open_device(DeviceAssignment(avd="small_phone")) as first,
        open_device(DeviceAssignment(avd="small_phone")) as second,
    ):
        assert first.serial != second.serial
        assert server.states() == {first.serial: "device", second.serial: "device"}
        started = [line.split() for line in calls.read_text().splitlines()]
        processes = [psutil.Process(int(words[0])) for words in started]
    assert all({"-read-only", "-no-window"} <= set(words) for words in started)
    assert alive(processes) == []


def test_an_emulator_that_cannot_boot_says_why(server, calls):
    with (
        pytest.raises(DriverError, match="Broken AVD"),
        open_device(DeviceAssignment(avd="unbootable")),
    ):
        pass


def test_a_named_device_is_connected_and_has_one_owner(server):
    with stand_in() as (serial, _):
        check_named([serial])
        with pytest.raises(DriverError, match=f"R58M: it is not attached. Attached: {serial}"):
            check_named(["R58M"])
        with (
            open_device(DeviceAssignment(serial)),
            pytest.raises(DriverError, match="in use by another guisweep"),
        ):
            check_named([serial])


def test_an_app_is_wiped_on_a_physical_device_only_if_it_is_disposable(notes, monkeypatch):
    commands = as_physical(monkeypatch)
    with pytest.raises(InputError, match=r"physical device.*app\.disposable=true"):
        notes()
    assert not any(command.startswith("pm ") for command in commands)
    notes(disposable=True)
    assert any(command.startswith("pm clear") for command in commands)


def test_the_stand_in_and_its_server_listen_on_loopback_alone(notes):
    notes()
    sockets = [s for child in psutil.Process().children() for s in child.net_connections()]
    assert len([s for s in sockets if s.status == "LISTEN"]) >= 2
    assert {s.laddr.ip for s in sockets} <= {"127.0.0.1", "::1"}
