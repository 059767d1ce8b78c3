"""The names of functions in cms, xray and callgrind."""

import re

# Of span_formats.BLOCK_COLLECTIVES.
BLOCK_COLLECTIVE_NAMES = ["gather_L1", "scatter_L2", "allgather_L3", "alltoall_L4",
                          "reduce_scatter_L5", "gatherv_L6", "scatterv_L7", "allgatherv_L8",
                          "alltoallv_L9"]


def remove_v_suffix(name):
    """Returns "gather_L6" for "gatherv_L6", as the events table has no v forms."""
    return re.sub(r"(gather|scatter|alltoall)v", r"\1", name)
