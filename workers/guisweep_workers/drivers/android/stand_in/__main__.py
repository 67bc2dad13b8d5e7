"""python -m guisweep_workers.drivers.android.stand_in [PORT]"""

import sys
from functools import partial

from guisweep_workers.drivers.android.stand_in.phone import Phone
from guisweep_workers.drivers.android.stand_in.services import serve
from guisweep_workers.drivers.android.stand_in.transport import Daemon

if __name__ == "__main__":
    phone = Phone()
    daemon = Daemon(int(sys.argv[1]) if sys.argv[1:] else 0, partial(serve, phone))
    phone.unplug = daemon.unplug
    print(f"127.0.0.1:{daemon.port}", flush=True)
    daemon.run()
