"""`ray start` on a node whose address is known: start_node.py ADDRESS [OPTION ...].

Even when it is given its address, Ray looks it up again by way of a public DNS server's. This
leans on Ray's internals, which is one reason why guisweep allows only one release of Ray.
"""

import os
import sys


def main(address: str, *options: str) -> None:
    from ray._private import services
    from ray.scripts import scripts

    services.node_ip_address_from_perspective = lambda *_: address
    # Ray has read this already. Its children are told their address, and then look up none.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    scripts.start([f"--node-ip-address={address}", *options], prog_name="ray start")


if __name__ == "__main__":
    main(*sys.argv[1:])
