"""--trace-size, pipes, compression and damage, on instrumented ranklog, cms, xray and callgrind."""

import gzip

import harness
import span_formats

EXTENSIONS = {"cms": ".cmslog", "xray": ".xray", "callgrind": ".callgrind"}


class InstrumentedOutput(harness.TestCase):
    def simulate_instrumented(self, backend, *options):
        return self.simulate(span_formats.MIXED_OPERATIONS, backend, "--tasks=4",
                             "--instrument=all", *options)

    def test_trace_size_is_within_two_percent(self):
        for backend, pattern in (("ranklog", "*.ranklog/*.txt"), ("cms", "*.cmslog"),
                                 ("xray", "*.xray")):
            with self.subTest(backend):
                self.simulate_instrumented(backend, "--trace-size=1M")
                size = sum(path.stat().st_size for path in self.dir.glob(pattern))
                self.assertAlmostEqual(size, 2**20, delta=0.02 * 2**20)

    def test_compressed_pipe_has_the_bytes_of_the_file(self):
        harness.require_feature("gzip")
        for backend, extension in EXTENSIONS.items():
            with self.subTest(backend):
                expected = self.simulate_instrumented(backend).file(extension).read_bytes()
                process = self.run_ncsim("run.ncptl", "--tasks=4", "--instrument=all", "--output=-",
                                         f"--backend={backend}", "--compress=gzip", encoding=None)
                self.assertEqual(gzip.decompress(process.stdout), expected)

    def test_first_damaged_line_is_the_one_in_truth(self):
        for backend, kinds in (("cms", ("skew", "backward", "unclosed", "undefined")),
                               ("ranklog", ("unmatched", "unclosed", "undefined"))):
            for kind in kinds:
                with self.subTest(backend, kind=kind):
                    run = self.simulate_instrumented(backend, f"--damage={kind}")
                    fault = run.truth["damage"][0]
                    damaged_lines = (self.dir / fault["file"]).read_text().splitlines()
                    self.simulate_instrumented(backend)
                    lines = (self.dir / fault["file"]).read_text().splitlines()
                    index = fault["line"] - 1
                    self.assertEqual(damaged_lines[:index], lines[:index])
                    self.assertNotEqual(damaged_lines[index:], lines[index:])
