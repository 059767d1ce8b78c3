"""The example output on each page of docs/models equals the output of its command."""

import os
import re

import harness

EXAMPLE = re.compile(r"^```sh\n([^`]*)^```\n\n```text\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class WorkedExamples(harness.TestCase):
    def check_example_output(self, page):
        command, expected = EXAMPLE.search(page.read_text(encoding="utf-8")).groups()
        process = harness.run_command("sh", "-c", command, cwd=self.dir,
                                      env={"PATH": f"{harness.BUILD}:{os.environ['PATH']}"})
        self.assertEqual(process.stdout, expected)


harness.add_tests(WorkedExamples, {f"{page.stem}_example_prints_documented_output": page
                                   for page in harness.ROOT.glob("docs/models/*.md")},
                  WorkedExamples.check_example_output)
