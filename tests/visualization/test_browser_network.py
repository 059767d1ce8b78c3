"""Runs network.test.mjs, which drives the network view in Chromium."""

import harness
import test_browser


class NetworkBrowser(harness.TestCase):
    run_node_tests = test_browser.Browser.run_node_tests

    def test_network_view(self):
        self.run_node_tests("network.test.mjs")
