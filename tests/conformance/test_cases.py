"""Runs every case file of tests/conformance/cases and tests/language; see README.md."""

import re

import harness

CASE_DIRECTORIES = {"conformance": harness.CONFORMANCE, "language": harness.ROOT / "tests/language"}


def read_text(path):
    return path.read_bytes().decode(errors="surrogateescape")


def check_result(test, path):
    run = harness.load_case(path).run(test.dir, "--backend=paraver,interpret")
    trace_path, stdout_path = path.with_suffix(".prv"), path.with_suffix(".out")
    test.assertTrue(trace_path.exists() or stdout_path.exists(),
                    "the case has neither a .prv nor an .out file")
    test.assertEqual(run.stdout, read_text(stdout_path) if stdout_path.exists() else "")
    if trace_path.exists():
        undated = re.sub(r"^#Paraver \([^)]*\)", "#Paraver (DATE)", read_text(run.file(".prv")))
        test.assertEqual(undated, read_text(trace_path))


def check_error(test, path):
    line, kind, *_ = harness.read_directive(path, "expect")
    status = harness.DEADLOCK if kind in ("deadlock:", "leftover:") else 1
    run = harness.load_case(path, status=status).run(test.dir, "--backend=paraver,interpret")
    test.assertRegex(run.stderr, rf"(?m)^{re.escape(path.name)}:{line}:\d+: error: ")
    expected_message = " ".join(harness.read_directive(path, "says"))
    test.assertTrue(expected_message, "the case has no '# says:' line")
    test.assertIn(expected_message, run.stderr)


class Cases(harness.TestCase):
    pass


for label, directory in CASE_DIRECTORIES.items():
    for pattern, check in (("*.ncptl", check_result), ("errors/*.ncptl", check_error)):
        paths = {f"{label}/{path.relative_to(directory).with_suffix('')}": path
                 for path in directory.glob(pattern)}
        harness.add_tests(Cases, paths, check)
