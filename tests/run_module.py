"""Runs one Python test file for run.py, with a line for each test: run_module.py FILE [TEXT...]."""

import importlib
import sys
import unittest
from pathlib import Path


def get_test_name(test):
    """Returns the name of a test, of a subtest's parent test, or of a fixture."""
    return getattr(test, "test_case", test).id().split(".", 1)[-1]


class ResultCollector(unittest.TestResult):
    def __init__(self):
        super().__init__()
        self.passed = []

    def addSuccess(self, test):
        self.passed.append(test)

    def print_results(self):
        failures = self.errors + self.failures
        for test, traceback in failures[:10]:
            print(f"--- {test.id()}\n{traceback}")
        lines = [f"PASS {get_test_name(test)}" for test in self.passed]
        lines += [f"FAIL {get_test_name(test)}" for test, _ in failures]
        lines += [f"SKIP {get_test_name(test)}: {reason}" for test, reason in self.skipped]
        print("", *dict.fromkeys(lines), sep="\n")


def main(file, name_filters):
    sys.path.insert(0, str(file.parent))
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{variant}*" for name_filter in name_filters
                               for variant in (name_filter, name_filter.title())] or None
    results = ResultCollector()
    loader.loadTestsFromModule(importlib.import_module(file.stem)).run(results)
    results.print_results()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
