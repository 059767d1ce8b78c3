"""Patterns that the tests of the formats with MPI calls share."""

TASK_OPTION = "--tasks=3"
# The keys of truth's `collectives` in which each member or pair has a block of its own.
BLOCK_KINDS = ("gather", "scatter", "allgather", "alltoall", "reduce-scatter")

# By MPI name. `{}` stands for the blocking mode.
COLLECTIVES = {
    "Barrier": "all tasks {} synchronize",
    "Bcast": "task 1 {} multicasts a 10 byte message to all other tasks",
    "Reduce": "all tasks {} reduce 5 bytes to task 1",
    "Allreduce": "all tasks {} reduce 5 halfwords",
    "Gather": "all tasks {} gather a 10 byte message to task 1",
    "Gatherv": "all tasks s {} gather a 10**s byte message to task 1",
    "Scatter": "task 1 {} scatters a 10 byte message to all tasks",
    "Scatterv": "task 1 {} scatters a 10**d byte message to all tasks d",
    "Allgather": "all tasks {} allgather a 10 byte message",
    "Allgatherv": "all tasks s {} allgather a 10**s byte message",
    "Alltoall": "all tasks {} alltoall a 10 byte message",
    "Alltoallv": "all tasks s {} alltoall a 10*s+d byte message to all tasks d",
    "Reduce_scatter_block": "all tasks {} reduce-scatter 6 integers",
    "Reduce_scatter": "all tasks {} reduce-scatter 7 doublewords",
}
BLOCKING_COLLECTIVES = " then\n".join(text.format("") for text in COLLECTIVES.values())
NONBLOCKING_COLLECTIVES = " then\n".join(
    [*(text.format("asynchronously") for text in COLLECTIVES.values()),
     "all tasks await completion"])

# Task 2 has no operation in "inner". Both regions named "outer" are one function.
NESTED_REGIONS = """region "outer" {
      all tasks compute for 1 microsecond then
      region "inner" { task 0 sends a 5 byte message to task 1 } then
      for 2 repetitions region "step" { all tasks allgather a 10 byte message }
    } then
    region "outer" { all tasks synchronize }"""


def get_nonblocking_name(name):
    return "I" + name.lower()


def get_kind(name):
    """Returns the kind of a blocking call as in the events table: "gather" for "Gatherv"."""
    name = name.lower().removesuffix("v").removesuffix("_block")
    return {"barrier": "sync", "bcast": "multicast", "allreduce": "reduce"}.get(name, name)
