#!/usr/bin/env python3
"""Usage: check_includes.py FILE...

Fails on an #include that points to a later layer. Paths are relative to the root of the project.
"""

import re
import sys
from pathlib import Path

# Each entry is the path prefixes of one layer. A file may include its own prefix and all earlier
# layers, but no other prefix of its own layer.
LAYERS = [
    ["base/"],
    ["lang/"],
    ["sim/settings.h"],
    ["sim/machine/"],
    ["sim/schedule/"],
    ["sim/collectives/"],
    ["sim/expand/"],
    ["sim/results/"],
    ["sim/analysis/"],
    ["sim/engine/"],
    ["sim/models/"],
    ["sim/simulate.", "sim/calibration/"],
    ["backends/io/"],
    ["backends/common/"],
    ["backends/sweep/"],
    ["backends/traces/", "backends/reports/", "backends/exports/", "backends/visualization/",
     "backends/damage/"],
    ["backends/backend."],
    ["cli/"],
    ["playground/"],
    ["tests/"],
]
# A schedule holds no AST, so the code that builds or executes one does not include lang/.
WITHOUT_LANGUAGE = ("sim/machine/", "sim/schedule/", "sim/collectives/", "sim/engine/",
                    "sim/models/")
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def find_layer(path):
    """Returns (layer index, prefix), or None if the path is in no layer."""
    return next(((index, prefix) for index, prefixes in enumerate(LAYERS) for prefix in prefixes
                 if path.startswith(prefix)), None)


def list_errors(path):
    layer = find_layer(path)
    if layer is None:
        yield f"{path}:1: error: this file is in no directory of LAYERS"
        return
    index, prefix = layer
    for line_number, line in enumerate(Path(path).read_text(encoding="utf-8").splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        header = match[1]
        included_index, included_prefix = find_layer(header) or (-1, None)
        if (".." in header or (included_index >= index and included_prefix != prefix)
                or (prefix in WITHOUT_LANGUAGE and included_prefix == "lang/")):
            yield f"{path}:{line_number}: error: {prefix} must not include {header}"


def main():
    errors = [error for path in sys.argv[1:] for error in list_errors(path)]
    for error in errors:
        print(error)
    return bool(errors)


if __name__ == "__main__":
    sys.exit(main())
