"""Runs the *.test.mjs files, which drive the page in Chromium."""

from pathlib import Path

import harness


class Browser(harness.TestCase):
    def run_node_tests(self, file_name):
        harness.require_tool("playwright-core")
        harness.run_command(
            harness.require_tool("node"), "--test-reporter=spec",
            Path(__file__).with_name(file_name), cwd=self.dir,
            env={"NCSIM": str(harness.NCSIM),
                 "CHROMIUM": str(harness.require_tool("chromium"))})

    def test_summary_timeline_and_source_pane(self):
        self.run_node_tests("page.test.mjs")

    def test_cards_below_the_timeline(self):
        self.run_node_tests("cards.test.mjs")

    def test_collectives_and_regions(self):
        self.run_node_tests("collectives.test.mjs")

    def test_sweep_page(self):
        self.run_node_tests("sweep.test.mjs")

    def test_nodes_links_and_ports(self):
        self.run_node_tests("machine.test.mjs")

    def test_large_runs(self):
        self.run_node_tests("large.test.mjs")
