"""The packet model, compared with htsim's RoCE simulator on three-level fat trees."""

import csv
import dataclasses
import math

from context import describe_missing_tools, parse_workload
from measure import Command, CommandError
from report import (Table, check_max, check_speedups, format_number, format_ratio, format_seconds,
                    format_size, make_skipped_result)

SMALL_PERMUTATION = ("permutation", 128)
LARGE_PERMUTATION = ("permutation", 8192)
PEER_WORKLOADS = (SMALL_PERMUTATION, ("permutation", 1024), ("incast", 128),
                  ("alltoall_large", 128))
MTU = 4096
HTSIM_OPTIONS = ("-strat", "ecmp_host", "-paths", 1, "-mtu", MTU, "-q", 1000, "-end", 12000)


def compute_leaf_size(host_count):
    """The tree is htsim's: switches of 2 n ports, and 2 n^3 hosts."""
    return round((host_count / 2) ** (1 / 3))


def list_arguments(pattern, host_count):
    size = compute_leaf_size(host_count)
    return (*parse_workload(pattern), f"--tasks={host_count}",
            f"--network=fattree,shape={size}x{size}x{size}x{2 * size}x{size},model=packet,"
            "bandwidth=100Gb/s,latency=1us", "--backend=truth")


def list_flows(context, pattern, host_count):
    """Returns the source, destination and size of each message between different hosts."""
    context.make_file_command(*parse_workload(pattern), f"--tasks={host_count}",
                              "--backend=messages").run()
    with open(context.output / "run.messages.csv", newline="") as table:
        return [(int(row["source"]), int(row["destination"]), int(row["bytes"]))
                for row in csv.DictReader(table) if row["source"] != row["destination"]]


def count_hops(flows, host_count):
    """A packet crosses two links for each tier that it climbs."""
    leaf_size = compute_leaf_size(host_count)
    return sum(2 * math.ceil(size / MTU)
               for source, destination, size in flows for tier in range(3)
               if source // leaf_size**tier != destination // leaf_size**tier)


def prepare_htsim(context, flows, host_count):
    matrix, log = context.temp_directory / "matrix", context.temp_directory / "htsim.txt"
    matrix.write_text(f"Nodes {host_count}\nConnections {len(flows)}\n" + "".join(
        f"{source}->{destination} id {number} start 0 size {size}\n"
        for number, (source, destination, size) in enumerate(flows, 1)))
    # It writes log files to its working directory.
    command = ("env", "-C", context.temp_directory, "htsim_roce", "-nodes", host_count,
               "-tm", matrix, *HTSIM_OPTIONS)
    return Command(command, stdout=log)


def record_rss(command, path):
    """Returns a command that also writes its peak RSS to `path`. GNU time is small, so its child
    does not inherit the peak of this process."""
    return dataclasses.replace(
        command, arguments=("time", "--format=%M", f"--output={path}", *command.arguments))


def check_htsim_finished(command, flow_count):
    finished_count = command.stdout.read_text().count(" finished at ")
    if finished_count != flow_count:
        raise CommandError(f"htsim_roce finished {finished_count} of {flow_count} flows")


def measure_packets(context):
    """packets, compared with htsim_roce"""
    label = "Packets, speedup over htsim_roce"
    skip_reason = describe_missing_tools("htsim_roce", "time")
    table = Table("Packets, CPU time", "Input", "ncsim", "Peak RSS", "ns per hop", "htsim_roce",
                  "Peer RSS", "Speedup")
    rss_path = context.temp_directory / "rss"
    hop_seconds, speedups, rss_ratios = {}, [], []
    for workload in (*PEER_WORKLOADS, LARGE_PERMUTATION):
        pattern, host_count = workload
        flows = list_flows(context, pattern, host_count)
        command = context.make_null_command(*list_arguments(pattern, host_count))
        peer_cells = ("", "", "")
        if workload in PEER_WORKLOADS and not skip_reason:
            peer_command = record_rss(prepare_htsim(context, flows, host_count), rss_path)
            ncsim, peer = context.measure_medians(command, peer_command, min_run_count=3)
            check_htsim_finished(peer_command, len(flows))
            peer = dataclasses.replace(peer, rss=int(rss_path.read_text()) * 1024)
            record_rss(command, rss_path).run()
            ncsim = dataclasses.replace(ncsim, rss=int(rss_path.read_text()) * 1024)
            speedups.append(peer.cpu / ncsim.cpu)
            rss_ratios.append(ncsim.rss / peer.rss)
            peer_cells = (format_seconds(peer.cpu), format_size(peer.rss),
                          format_ratio(speedups[-1]))
        else:
            ncsim, = context.measure_medians(command, min_run_count=3)
        hop_seconds[workload] = ncsim.cpu / count_hops(flows, host_count)
        table.print_row(f"{pattern} --tasks={host_count}", format_seconds(ncsim.cpu),
                        format_size(ncsim.rss), format_number(hop_seconds[workload] * 1e9),
                        *peer_cells)
    scaling = check_max("Packets, time per hop on 8,192 hosts relative to 128",
                        hop_seconds[LARGE_PERMUTATION] / hop_seconds[SMALL_PERMUTATION], 2)
    if skip_reason:
        return [make_skipped_result(label, skip_reason), scaling]
    return [*check_speedups(label, speedups, mean_target=20, min_target=5),
            check_max("Packets, RSS relative to htsim_roce's: maximum", max(rss_ratios), 1),
            scaling]
