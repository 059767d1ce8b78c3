"""Reads the files of the kineto back end."""

import collections
import decimal
import json

Slice = collections.namedtuple("Slice", "category name pid tid begin end args")  # times in ns


def get_rank_path(run, rank):
    return run.file(".kineto") / f"rank-{rank}.json"


def read_rank(run, rank):
    return json.loads(get_rank_path(run, rank).read_text(encoding="utf-8"),
                      parse_float=decimal.Decimal)


def list_slices(trace, *categories):
    """Returns the complete events in file order; all of them without `categories`."""
    return [Slice(event["cat"], event["name"], event["pid"], event["tid"], int(event["ts"] * 1000),
                  int((event["ts"] + event["dur"]) * 1000), event["args"])
            for event in trace["traceEvents"]
            if event["ph"] == "X" and event["cat"] in (categories or [event["cat"]])]


def read_slices(run, rank, *categories):
    return list_slices(read_rank(run, rank), *categories)
