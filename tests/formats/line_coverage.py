"""Measures the line coverage of a script, under Python 2.7 or 3.

    python line_coverage.py SCRIPT < argument_lists.json

Runs SCRIPT once for each list of arguments, and prints the numbers of its executable lines and of
those that ran, as JSON. The script's own output is discarded.
"""

import dis
import json
import os
import sys
import types


def list_executable_lines(code):
    line_numbers = {number for _, number in dis.findlinestarts(code) if number}
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            line_numbers |= list_executable_lines(constant)
    return line_numbers


def run_traced(code, arguments, executed_lines):
    def record_line(frame, event, _):
        if event == "line":
            executed_lines.add(frame.f_lineno)
        return record_line if frame.f_code.co_filename == code.co_filename else None

    sys.argv = [code.co_filename] + [str(argument) for argument in arguments]
    sys.settrace(record_line)
    try:
        eval(code, {"__name__": "__main__", "__file__": code.co_filename})
    finally:
        sys.settrace(None)


def main():
    with open(sys.argv[1]) as script:
        code = compile(script.read(), script.name, "exec")
    executed_lines = set()
    with open(os.devnull, "w") as sys.stdout:
        for arguments in json.load(sys.stdin):
            run_traced(code, arguments, executed_lines)
    json.dump({"executable": sorted(list_executable_lines(code)),
               "executed": sorted(executed_lines)}, sys.__stdout__)


if __name__ == "__main__":
    main()
