"""Runs an APK that only the launcher has, on stand-in devices that are attached to two workers.

sudo .venv/bin/python benchmarks/android_cluster.py    # needs iproute2
"""

import shutil

from testbed import Node, isolate, testbed, until

from guisweep_workers.simulated.phone.phone import APK

PORT = 7555
SWEEP = (
    "guisweep run name=nodes tool=random app=android app.apk=apks app.pause_seconds=0 trials=6 "
    "budget.steps=150 shrink.seconds=0 cluster.address=auto"
)


def attach_stand_in(node: Node) -> str:
    module = "guisweep_workers.simulated.phone"
    device = node.start(f"{node.name}-device", "python", "-m", module, str(PORT))
    return until(device.output, "the stand-in").strip()


def main() -> None:
    isolate()
    with testbed() as bed:
        bed.start_mlflow(f"sqlite:///{bed.folder}/mlflow.db")
        bed.start_head("--include-dashboard=false")
        nodes = [bed.add_worker(), bed.add_worker()]
        (serial,) = {attach_stand_in(node) for node in nodes}
        bed.head.outside("work/apks").mkdir()
        shutil.copy(APK, bed.head.outside("work/apks"))
        bed.wait_until_ready()

        status, output = bed.head.run(*SWEEP.split(), f"cluster.devices={serial}")
        print(output)
        assert (status, "another device on each node" in output) == (2, True)
        named = ",".join(f"{serial}@{node.name}" for node in nodes)
        status, output = bed.head.run(*SWEEP.split(), f"cluster.devices={named}")
        print(output)
        assert (status, "6 of 6 trials finished" in output) == (0, True)
        hosts = "import guisweep; print(*sorted(set(guisweep.load('nodes').trials.host)))"
        assert " ".join(node.name for node in nodes) in bed.head.run("python", "-c", hosts)[1]
        print("Passed.")


if __name__ == "__main__":
    main()
