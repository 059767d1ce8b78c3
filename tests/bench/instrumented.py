"""Compares the bytes per second of each instrumented trace with those of the plain one."""

from context import parse_workload
from report import MIB, Table, check_min, format_ratio, format_size

WORKLOAD = "halo --tasks=1024 --steps=60"
# A Callgrind profile does not grow with the run, so its bytes per second mean nothing.
SINGLE_FILE_FORMATS = ("paraver", "chrome", "cms", "xray")
DIRECTORY_FORMATS = ("ranklog", "otf2", "kineto")


def measure_instrumented(context):
    """each trace format with --instrument=all and without"""
    table = Table(f"Instrumented traces, on {WORKLOAD}", "Back end", "Plain", "MiB/s",
                  "Instrumented", "MiB/s", "Ratio", width=14)
    ratios = {}
    for backend in SINGLE_FILE_FORMATS + DIRECTORY_FORMATS:
        if backend == "otf2" and backend not in context.list_backends():
            continue
        plain = (*parse_workload(WORKLOAD), f"--backend={backend}")
        argument_lists = (plain, (*plain, "--instrument=all"))
        sizes = []
        for arguments in argument_lists:
            context.make_file_command(*arguments).run()
            sizes.append(context.count_output_bytes())
        make_command = (context.make_file_command if backend in DIRECTORY_FORMATS
                        else context.make_null_command)
        timings = context.measure_medians(*(make_command(*arguments)
                                            for arguments in argument_lists))
        rates = [size / MIB / timing.wall for size, timing in zip(sizes, timings)]
        ratios[backend] = rates[1] / rates[0]
        table.print_row(backend, format_size(sizes[0]), f"{rates[0]:,.0f}", format_size(sizes[1]),
                        f"{rates[1]:,.0f}", format_ratio(ratios[backend]))
    slowest = min(ratios, key=ratios.get)
    return [check_min(f"Instrumented traces, bytes/s relative to plain: minimum ({slowest})",
                      ratios[slowest], 2 / 3)]
