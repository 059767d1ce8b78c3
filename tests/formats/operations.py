"""Reads the events table, which is the reference for the formats that record MPI calls."""

import collections
import csv
import random
import resource

import harness

# The key in truth's `collectives` of each value of the column `kind`.
COLLECTIVE_BY_KIND = {"multicast": "multicast"} | {
    prefix + name.replace("-", "_"): name for prefix in ("", "i") for name in (
        "sync", "reduce", "gather", "scatter", "allgather", "alltoall", "reduce-scatter")}
# The key in truth's `state_ns` of each kind that is not "running".
STATE_BY_KIND = {
    "send": "send", "recv": "receive", "isend": "async_send", "irecv": "async_receive",
    "await": "await"} | {kind: "sync" if name == "sync" else "collective"
                         for kind, name in COLLECTIVE_BY_KIND.items()}

# `kind` is a key of truth's `collectives`, also for an asynchronous form. `member_bytes` has the
# column `bytes` of each member, and `bytes` is their common value, or None if they differ.
Collective = collections.namedtuple("Collective", "kind bytes root members member_bytes")


def read_rows(run):
    with run.file(".csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, strict=True))


def read_messages(run):
    """Returns the sorted (sender, receiver, bytes, tag) of the received messages."""
    return sorted(tuple(int(row[key]) for key in ("task", "peer", "bytes", "tag"))
                  for row in read_rows(run) if row["message_id"] and "send" in row["kind"])


def read_collectives(run):
    """Returns a Collective for each instance, whose members are the tasks that entered it."""
    instances = collections.defaultdict(list)
    for row in read_rows(run):
        if row["collective_id"]:
            instances[row["collective_id"]].append(row)
    return [make_collective(rows) for rows in instances.values()]


def make_collective(rows):
    sizes = tuple(int(row["bytes"]) for row in rows)
    return Collective(COLLECTIVE_BY_KIND[rows[0]["kind"]],
                      sizes[0] if len(set(sizes)) == 1 else None,
                      int(rows[0]["peer"]) if rows[0]["peer"] else None,
                      tuple(int(row["task"]) for row in rows), sizes)


def find_unmatched_collectives(run, calls):
    """Matches the multicasts and reductions of a successful run with `calls`, a Counter of
    ("bcast", "reduce" or "allreduce", bytes, root task or None, members).

    Returns the unmatched entries of both.
    """
    calls = collections.Counter(calls)
    two_phase = []
    for kind, size, root, members, _ in read_collectives(run):
        if kind not in ("multicast", "reduce"):
            continue
        name = "bcast" if kind == "multicast" else "allreduce" if root is None else "reduce"
        if calls[name, size, root, members] > 0:
            calls[name, size, root, members] -= 1
        else:
            two_phase.append((name, size, members))

    # Each remaining instance must be a reduce plus a broadcast from its root that cover `members`.
    unmatched = []
    for name, size, members in two_phase:
        pairs = [(first, second) for first in +calls for second in +calls
                 if (name, first[0], second[0]) == ("allreduce", "reduce", "bcast")
                 and first[1:3] == second[1:3] and first[1] == size
                 and set(first[3] + second[3]) == set(members)]
        if pairs:
            calls.subtract(pairs[0])
        else:
            unmatched.append((name, size, members))
    return unmatched + list(calls.elements())


def make_split_reduction_case(seed, network):
    """Reductions between random sets of tasks that enter at random times. With an odd `seed`, one
    task blocks forever before the last reduction."""
    rng = random.Random(seed)
    task_count = rng.randint(3, 6)

    def format_random_set(min_size):
        return "{%s}" % ", ".join(map(str, rng.sample(range(task_count),
                                                      rng.randint(min_size, task_count))))

    statements = []
    for _ in range(8):
        statements += [
            f"task {rng.randrange(task_count)} sends {rng.randint(1, 9)} 70000 byte messages "
            f"to task {task_count}",
            f"tasks {format_random_set(1)} reduce {rng.choice((1, 20000))} doublewords "
            f"to tasks {format_random_set(2)}"]
    if seed % 2:
        statements.insert(-1, f"task {rng.randrange(2)} receives a message from task {task_count}")
    return harness.Case(f"split-{network}-{seed}",
                        (f"--tasks={task_count + 1}", f"--network={network}"),
                        text=" then\n".join(statements), status=harness.DEADLOCK if seed % 2 else 0)


def list_split_reduction_cases():
    return [make_split_reduction_case(seed, network) for network in harness.NETWORKS
            for seed in range(16 if network == "logical" else 4)]


def limit_open_files():
    """A preexec_fn that makes a run fail if it keeps one file descriptor open per task."""
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
