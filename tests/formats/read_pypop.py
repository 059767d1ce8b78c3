"""Prints, as JSON, what PyPOP's loader finds in the Paraver trace that the argument names."""

import json
import sys

from pypop.prv import PRV

trace = PRV(sys.argv[1], ignore_cache=True)
running = trace.state[trace.state["state"] == 1].reset_index()
running["duration"] = running["endtime"] - running["time"]
regions = trace.profile_openmp_regions(no_progress=True)
print(json.dumps({
    "threads": [int(count) for count in trace.metadata.threads_per_process],
    "running_ns": running.groupby(["task", "thread"])["duration"].sum().tolist(),
    "counters": {trace.event_names[event_type].split()[0]: int(total)
                 for event_type, total in trace.event.groupby("event")["value"].sum().items()
                 if event_type // 1000000 == 42},
    "parallel_region_count": len(regions),
    "parallel_compute_ns": int(regions["Region Total Computation"].sum()),
}))
