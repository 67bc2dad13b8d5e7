"""`ray start` on a node whose address is known: start_node.py ADDRESS [OPTION ...]."""

import sys

from guisweep.cluster.ray_internals import start_node

if __name__ == "__main__":
    start_node(*sys.argv[1:])
