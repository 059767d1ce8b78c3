"""Runs callgrind_annotate and parses its output."""

import re

import harness


def run_annotate(profile, *options, **run_options):
    process = harness.run_command(harness.require_tool("callgrind_annotate"), "--threshold=100",
                                  "--show-percs=no", *options, profile, **run_options)
    assert process.stderr == "", process.stderr
    return process.stdout


def parse_cost_rows(output, column_count):
    """Returns (text, costs) for each line of `output` that starts with `column_count` costs."""
    matches = re.findall(rf"^((?: *(?:-?[\d,]+|\.) ){{{column_count}}}) (.*)$", output,
                         re.MULTILINE)
    return [(text, tuple(0 if cost == "." else int(cost.replace(",", ""))
                         for cost in costs.split())) for costs, text in matches]
