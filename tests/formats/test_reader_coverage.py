"""ncsim's fixtures run every line of the three reference readers, except those listed here."""

import hashlib
import json
import sys
from pathlib import Path

import harness
import reader_fixtures
import span_formats

TRACER = Path(__file__).with_name("line_coverage.py")
# The line numbers below are valid only for the files with these SHA-256 digests.
DIGESTS = {
    "parser.py": "709434034f18340fc85c59791f482958148ae5d2ab55ec66dda183ec8761e2ef",
    "edmTracerCompactLogViewer.py":
        "de519081bfcecb2bf1971b12af36bc76ff04cb1f0c647374672886413fd92f5a",
    "conv2kcg.py": "6f3055583251b9de0aab5ac57ca12bed8f9b87956210e2aa0a37c2ece9e1d1ec",
}
# By reader, the lines that no fixture runs, by reason.
EXCLUDED_LINES = {
    "parser.py": {
        "argument error": [248, 249],
        "unreachable: no file is open when it is called": [44],
    },
    "edmTracerCompactLogViewer.py": {
        "crash: a phase that the viewer does not define": [160],
        "crash: a source step outside the source's four phases": [239],
        "crash: step B, and so its closing step b": [396, 398, 402, 404, 449, 450, 451, 452],
    },
    "conv2kcg.py": {
        "argument errors": [301, 302, 304, 305, 308, 309],
        "Python older than 3.4": [35],
        "debugging: text forms of the call tree that nothing prints": [54, 55, 56, 57, 58, 61, 76],
        "unreachable: an undefined parser state": [216, 217],
    },
}


class ReaderCoverage(harness.TestCase):
    def check_coverage(self, name, python, argument_lists):
        reader = harness.require_tool(name)
        self.assertEqual(hashlib.sha256(reader.read_bytes()).hexdigest(), DIGESTS[name],
                         f"{reader} has changed: update DIGESTS and EXCLUDED_LINES")
        process = harness.run_command(python, "-B", TRACER, reader,
                                      input=json.dumps(argument_lists, default=str))
        lines = json.loads(process.stdout)
        self.assertEqual(sorted(set(lines["executable"]) - set(lines["executed"])),
                         sorted(sum(EXCLUDED_LINES[name].values(), [])))

    def test_rank_log_parser(self):
        python = harness.require_tool("python2.7")
        runs = [reader_fixtures.simulate(reader_fixtures.MAIN_CASE, self.dir, "ranklog")]
        # Only a damaged log reaches the parser's diagnostics.
        for name, damage in (("undefined", "undefined:200"), ("truncated", "truncate:4")):
            directory = self.dir / name
            directory.mkdir()
            runs.append(reader_fixtures.simulate(reader_fixtures.MAIN_CASE, directory, "ranklog",
                                                 "all", f"--damage={damage}"))
        self.check_coverage("parser.py", python, [[run.file(".ranklog")] for run in runs])

    def test_cms_viewer(self):
        case = harness.Case("mixed", ("--tasks=4",), text=span_formats.MIXED_OPERATIONS)
        log = reader_fixtures.simulate(case, self.dir, "cms").file(".cmslog")
        # The viewer's name scan reads to the end only if no module has the id 4.
        small_log = self.simulate("task 0 sends a message to task 1", "cms").file(".cmslog")
        plain_log = case.simulate(self.dir, "cms").file(".cmslog")
        self.check_coverage("edmTracerCompactLogViewer.py", sys.executable,
                            [[log], [small_log], ["-f", plain_log]])

    def test_xray_converter(self):
        report = self.simulate(span_formats.SAMPLE, "xray", "--instrument=all").file(".xray")
        self.check_coverage("conv2kcg.py", sys.executable, [["-q", report], ["-v", report]])
