"""Patterns that the tests of both exports compare with the other simulator."""

import harness
import timing

COLLECTIVES = (
    "all tasks {} synchronize",
    "task 2 {} multicasts a 300001 byte message to all other tasks",
    "all tasks {} reduce 20001 doublewords",
    "all tasks {} reduce 20001 halfwords to task 3",
    "all tasks {} gather a 30000 byte message to task 1",
    "task 4 {} scatters a 30000 byte message to all tasks",
    "all tasks {} allgather a 20000 byte message",
    "all tasks {} alltoall a 100 byte message",
    "all tasks s {} alltoall a 9000 * (s + d) byte message to all tasks d",
    "all tasks {} reduce-scatter 100001 bytes",
)


def list_algorithm_cases(network, blocking_mode=""):
    """Returns cases that together run every algorithm of every collective, on 6 skewed tasks."""
    text = "".join(f"all tasks t compute for 7 * t microseconds then "
                   f"{statement.format(blocking_mode)} then\n" for statement in COLLECTIVES)
    cases = []
    for index in range(max(map(len, timing.ALGORITHMS.values()))):
        algorithms = ",".join(f"{key}={names[index % len(names)]}"
                              for key, names in timing.ALGORITHMS.items())
        options = "--tasks=6", f"--network={network}", f"--collectives={algorithms}"
        cases.append(harness.Case(f"algorithms-{index}{blocking_mode}", options,
                                  text=text + "all tasks await completion"))
    return cases
