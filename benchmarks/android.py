"""Runs experiment=android_sim on two stand-in devices, and kills one of them on the way.

python benchmarks/android.py [OVERRIDE ...]

The sweep is stored as `android` in the usual store. Exits 1 if a trial was lost.
"""

import os
import subprocess
import sys
import threading

from guisweep.tracking.reading.store import Status, Store
from guisweep_workers.drivers.android.stand_in_process import private_server, stand_in

NAME = "android"
KILL_AFTER = "[40/"  # the progress line of this many trials
KILL_DELAY_SECONDS = 2  # so that the device is in a trial


def main() -> int:
    with private_server() as server, stand_in() as (kept, _), stand_in() as (doomed, device):
        words = [f"name={NAME}", "experiment=android_sim", "app.stand_in=false", *sys.argv[1:]]
        command = [sys.executable, "-m", "guisweep", "run", f"cluster.devices={kept},{doomed}"]
        environment = os.environ | server.environment
        with subprocess.Popen(
            command + words, env=environment, stdout=subprocess.PIPE, text=True
        ) as sweep:
            assert sweep.stdout
            for line in sweep.stdout:
                print(line, end="", flush=True)
                if line.startswith(KILL_AFTER):
                    threading.Timer(KILL_DELAY_SECONDS, device.kill).start()
    stored = Store.existing(None).sweep(NAME)
    finished = sum(run.status is Status.FINISHED for run in stored.runs)
    retried = [r for runs in stored.attempts.values() for r in runs if doomed in r.reason]
    planned = len(stored.manifest.trials)
    print(f"{finished} of {planned} trials finished; attempts lost with the device: {len(retried)}")
    return int(finished < planned or not retried)


if __name__ == "__main__":
    sys.exit(main())
