"""Runs the *.test.mjs files, which drive the playground's page."""

from pathlib import Path

import harness


class Page(harness.TestCase):
    def run_node_tests(self, file_name, **environment):
        playground = harness.require_playground()
        harness.require_tool("puppeteer-core")
        harness.run_command(
            harness.require_tool("node"), "--test-reporter=spec",
            Path(__file__).with_name(file_name), cwd=self.dir,
            env={"NCSIM": str(harness.NCSIM), "NCSIM_PLAYGROUND": str(playground), **environment})

    def test_chromium(self):
        self.run_node_tests("page.test.mjs", BROWSER_NAME="chrome",
                            BROWSER_PATH=str(harness.require_tool("chromium")))

    def test_firefox(self):
        self.run_node_tests("page.test.mjs", BROWSER_NAME="firefox",
                            BROWSER_PATH=str(harness.require_tool("firefox-esr")))

    def test_every_example_and_lesson_command(self):
        self.run_node_tests("catalog.test.mjs")
