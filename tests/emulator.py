"""A stand-in for the SDK's `emulator` program. What it boots is the stand-in device."""

import os
import socket
import sys
from functools import partial
from pathlib import Path

from guisweep_workers.simulated.phone.phone import Phone
from guisweep_workers.simulated.phone.services import serve
from guisweep_workers.simulated.phone.transport import Daemon

words = sys.argv[1:]
if words == ["-list-avds"]:
    print("INFO    | Storing crashdata in: /tmp/emu-crash.db\nsmall_phone\nunbootable")
    sys.exit()
if words == ["-accel-check"]:
    print("accel:\n8\n/dev/kvm is not found\naccel")
    sys.exit(8)
if "unbootable" in words:
    sys.exit("PANIC: Broken AVD system path.")

with Path(__file__).with_name("calls").open("a") as calls:
    print(os.getpid(), *words, file=calls)
port = int(words[words.index("-port") + 1]) + 1
daemon = Daemon(port, partial(serve, Phone()))
# As the real one does, it tells the adb server where it listens.
with socket.create_connection(("127.0.0.1", int(os.environ["ANDROID_ADB_SERVER_PORT"]))) as adb:
    request = b"host:emulator:%d" % port
    adb.sendall(b"%04x%s" % (len(request), request))
daemon.run()
