"""python -m guisweep_workers.simulated.phone [PORT]"""

import sys
from functools import partial

from guisweep_workers.simulated.phone.phone import Phone
from guisweep_workers.simulated.phone.services import serve
from guisweep_workers.simulated.phone.transport import Daemon

if __name__ == "__main__":
    phone = Phone()
    daemon = Daemon(int(sys.argv[1]) if sys.argv[1:] else 0, partial(serve, phone))
    phone.unplug = daemon.unplug
    print(f"127.0.0.1:{daemon.port}", flush=True)
    daemon.run()
