"""The network models, compared with the simulators whose results they reproduce."""

from context import ROOT, describe_missing_tools, parse_workload
from measure import Command
from report import (Table, check_max, check_speedups, format_ratio, format_seconds, format_size,
                    make_skipped_result)

MANY_TASKS = "dissemination --tasks=256K"
LOGGOPS_WORKLOADS = ("pingpong --tasks=2 --reps=500000",
                     "halo --tasks=4096 --steps=100",
                     MANY_TASKS,
                     "alltoall --tasks=1024")
LINK_SHARING_WORKLOADS = {"halo --tasks=1024 --steps=100": "torus,shape=32x32",
                          "alltoall --tasks=128": "fattree,shape=16x8x8",
                          "alltoall_uneven --tasks=128": "fattree,shape=16x8x8"}
LINK_OPTIONS = "bandwidth=1GB/s,latency=500ns,eager=0,header=16,sharing=hops"
SIMGRID_SETTINGS = ("network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0",
                    "surf/precision:1e-12", "smpi/send-is-detached-thresh:0",
                    "smpi/async-small-thresh:0")
# The algorithms that `auto` chooses on the fat tree, so that both models send the same messages.
TRAINING_STEP = (ROOT / "examples/training_70b.ncptl", "--tasks=1024",
                 "--node=tasks=8,nics=8,bandwidth=450GB/s,latency=1us",
                 "--collectives=allgather=recursive-doubling,reduce-scatter=recursive-halving,"
                 "allreduce=reduce-scatter", "--backend=truth")
TRAINING_NETWORKS = ("fattree,rails=1,bandwidth=400Gb/s", "loggops")


def compare_with_peer(context, title, peer_name, workloads, prepare_peer):
    """Times each workload on its network. `prepare_peer` maps ncsim's arguments to the peer's
    command, or is None. Returns both Timings of each workload that the peer ran."""
    table = Table(title, "Input", "ncsim", "Peak RSS", peer_name, "Peer RSS", "Speedup")
    timings = {}
    for workload, network in workloads.items():
        arguments = (*parse_workload(workload), f"--network={network}")
        command = context.make_null_command(*arguments, "--backend=truth")
        peer_cells = ("", "", "")
        if prepare_peer:
            peer_command = prepare_peer(context, arguments)
            ncsim, peer = timings[workload] = context.measure_medians(command, peer_command)
            peer_cells = (format_seconds(peer.wall), format_size(peer.rss),
                          format_ratio(peer.wall / ncsim.wall))
        else:
            ncsim, = context.measure_medians(command)
        table.print_row(workload, format_seconds(ncsim.wall), format_size(ncsim.rss), *peer_cells)
    return timings


def compute_speedups(timings):
    return [peer.wall / ncsim.wall for ncsim, peer in timings.values()]


def prepare_loggopsim(context, arguments):
    context.make_file_command(*arguments, "--backend=goal").run()
    schedule = context.output / "run.bin"
    Command(("txt2bin", "-i", context.output / "run.goal", "-o", schedule)).run()
    return Command(("LogGOPSim", "-f", schedule))


def measure_loggops(context):
    """LogGOPS, compared with LogGOPSim"""
    label = "loggops, speedup over LogGOPSim"
    skip_reason = describe_missing_tools("LogGOPSim", "txt2bin")
    timings = compare_with_peer(context, "loggops with truth", "LogGOPSim",
                                dict.fromkeys(LOGGOPS_WORKLOADS, "loggops"),
                                None if skip_reason else prepare_loggopsim)
    if skip_reason:
        return [make_skipped_result(label, skip_reason)]
    ncsim, peer = timings[MANY_TASKS]
    return [*check_speedups(label, compute_speedups(timings), mean_target=10, min_target=5),
            check_max("loggops, 262,144 tasks: RSS relative to LogGOPSim's", ncsim.rss / peer.rss,
                      0.25)]


def prepare_simgrid(context, arguments):
    """Returns the replay command with the SimGrid update mode that is faster for this workload."""
    context.make_file_command(*arguments, "--backend=simgrid").run()
    export = context.output / "run.simgrid"
    task_count = len((export / "hosts").read_text().splitlines())
    replay = ("env", "-C", export, "smpirun", "-np", task_count, "-platform", "platform.xml",
              "-hostfile", "hosts", "-replay", "list",
              *(f"--cfg={setting}" for setting in SIMGRID_SETTINGS))
    modes = [Command((*replay, f"--cfg=network/optim:{mode}")) for mode in ("Full", "Lazy")]
    return min(modes, key=lambda command: command.run().wall)


def measure_link_sharing(context):
    """link sharing, compared with SimGrid's replay"""
    label = "Link sharing, speedup over SimGrid"
    skip_reason = describe_missing_tools("smpirun")
    workloads = {workload: f"{topology},{LINK_OPTIONS}"
                 for workload, topology in LINK_SHARING_WORKLOADS.items()}
    timings = compare_with_peer(context, "Link sharing with truth", "SimGrid", workloads,
                                None if skip_reason else prepare_simgrid)
    if skip_reason:
        return [make_skipped_result(label, skip_reason)]
    return check_speedups(label, compute_speedups(timings), mean_target=200, min_target=100)


def measure_training_step(context):
    """the 1,024-GPU training step under link sharing, compared with LogGOPS"""
    timings = context.measure_medians(*(
        context.make_null_command(*TRAINING_STEP, f"--network={network}")
        for network in TRAINING_NETWORKS))
    table = Table("The training step on 1,024 GPUs, with truth", "Network", "Time", "Peak RSS")
    for network, timing in zip(TRAINING_NETWORKS, timings):
        table.print_row(network, format_seconds(timing.wall), format_size(timing.rss))
    flows, loggops = timings
    return [check_max("Training step: link sharing's time relative to LogGOPS's",
                      flows.wall / loggops.wall, 2)]
