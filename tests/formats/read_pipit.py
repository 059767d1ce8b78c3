"""Reads the OTF2 archive in the directory that is named as the argument with Pipit, and prints its
totals as JSON. Times are in nanoseconds."""

import json
import sys

import pipit

trace = pipit.Trace.from_otf2(sys.argv[1], num_processes=1)
trace.parallelism_levels = ["Process", "Thread"]  # its OTF2 reader sets only the first
trace.calc_exc_metrics(["Timestamp (ns)"])
events = trace.events
regions = events[events["Event Type"] == "Enter"].assign(count=1).groupby(
    ["Process", "Thread", "Name"], observed=True)[["count", "time.inc", "time.exc"]].sum()
counters = events.groupby(["Process", "Thread"], observed=True)["PAPI_TOT_INS"].max()
print(json.dumps({"regions": regions.reset_index().values.tolist(),
                  "instructions": counters.tolist(), "end": events["Timestamp (ns)"].max(),
                  "messages": trace.comm_matrix("count").sum(),
                  "bytes": trace.comm_matrix("size").sum()}))
