"""Analyzes the directories that are named as arguments with HolisticTraceAnalysis, and prints a
line of JSON for each. Times are in microseconds."""

import contextlib
import json
import sys

from hta.configs.parser_config import ParserConfig
from hta.trace_analysis import TraceAnalysis


def analyze_directory(path):
    analysis = TraceAnalysis(trace_dir=path)
    analysis.t.decode_symbol_ids(use_shorten_name=False)
    breakdown = analysis.get_temporal_breakdown(visualize=False).set_index("rank")
    overlap = analysis.get_comm_comp_overlap(visualize=False).set_index("rank")
    ranks = []
    for rank in analysis.t.get_ranks():
        events = analysis.t.get_trace(rank)
        kernels = events[events.s_cat == "kernel"]
        sends = kernels[kernels.collective_name == "send"]
        ranks.append({"compute": breakdown["compute_time(us)"][rank],
                      "span": breakdown["kernel_time(us)"][rank],
                      "overlap_percent": overlap.comp_comm_overlap_pctg[rank],
                      "messages_sent": len(sends), "bytes_sent": sends.in_msg_nelems.sum(),
                      "unlinked_kernels": (kernels.index_correlation <= 0).sum()})
    graph, is_valid = analysis.critical_path_analysis(0, "ProfilerStep", 0)
    assert is_valid
    path_times = graph.get_critical_path_breakdown().groupby("bound_by").duration.sum()
    return {"ranks": ranks, "critical_path": path_times.to_dict()}


if __name__ == "__main__":
    ParserConfig.enable_communication_args()
    for argument in sys.argv[1:]:
        with contextlib.redirect_stdout(sys.stderr):
            result = analyze_directory(argument)
        print(json.dumps(result, default=float))
