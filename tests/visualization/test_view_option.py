"""--view shows exactly a part of a run."""

import xml.etree.ElementTree as ElementTree

import harness
import page_data

SVG = {"": "http://www.w3.org/2000/svg"}
RING = """for 20 repetitions {
  all tasks t compute for 5 + t mod 7 microseconds then
  all tasks t asynchronously send a 4000 byte message to task (t + 3) mod num_tasks then
  all tasks await completion then
  all tasks synchronize
}"""
# Task t computes for the first t + 1 microseconds.
STAGGERED = "all tasks t compute for t + 1 microseconds."


def list_texts(run):
    return [text.text for text in ElementTree.parse(run.file(".svg")).iterfind(".//text", SVG)]


class View(harness.TestCase):
    def read_page(self, pattern, *options):
        run = self.simulate(pattern, "html", "--network=star", *options)
        return page_data.read_page_data(run.file(".html"))

    def test_page_has_the_operations_and_messages_of_the_window(self):
        begin, end, tasks = 100_000, 160_000, range(4, 7)

        def list_visible(data):
            operations = data["operations"]
            bars = [operation[:6] for operation in operations if operation.task in tasks
                    and operation.end > begin and operation.begin < end]
            arrows = [(send[:6], operations[send.next][:6]) for send in operations
                      if send.departure_time is not None
                      and (send.task in tasks or send.peer in tasks)
                      and send.arrival_time > begin and send.departure_time < end]
            return bars, arrows

        whole = self.read_page(RING, "-T16")
        part = self.read_page(RING, "-T16", "--view=tasks=4-6,from=100us,to=160us")
        self.assertEqual(part["window"],
                         {"firstTask": 4, "taskCount": 3, "begin": begin, "end": end})
        self.assertEqual(list_visible(part), list_visible(whole))
        self.assertGreater(len(list_visible(part)[1]), 10)
        self.assertLess(len(part["operations"]), len(whole["operations"]) / 10)
        for key in ("total", "lines", "matrix", "collectiveSummaries"):
            self.assertEqual(part[key], whole[key], key)

    def test_part_of_a_large_run_is_exact(self):
        run = self.simulate(STAGGERED, "svg,html", "--network=star", "-T5000",
                            "--view=tasks=4000-4001,from=4000.5us,to=4001.5us")
        self.assertEqual([operation[:3] for operation in
                          page_data.read_page_data(run.file(".html"))["operations"]],
                         [(4000, 0, 4_001_000), (4001, 0, 4_002_000)])
        _, first, second = ElementTree.parse(run.file(".svg")).findall("rect", SVG)[:3]
        self.assertAlmostEqual(float(first.get("width")) / float(second.get("width")), 0.5, 2)
        self.assertLessEqual({"task 4000", "task 4001", "4.0006 ms", "4.0014 ms"},
                             set(list_texts(run)))

    def test_terminal_rows(self):
        run = self.simulate(STAGGERED, "text", "--network=star", "-T1000",
                            "--view=tasks=100-102,from=100us,to=104us")
        rows = [line.split("|") for line in run.stdout.splitlines() if line.endswith("|")]
        self.assertEqual([(label.strip(), round(4 * cells.count("#") / len(cells)))
                          for label, cells, _ in rows], [("100", 1), ("101", 2), ("102", 3)])

    def test_large_window_is_aggregated(self):
        data = self.read_page(STAGGERED, "-T140000", "--view=tasks=1000-999999,from=2ms,to=4ms")
        self.assertEqual(data["window"]["taskCount"], 139000)
        tasks_per_bin = data["grid"]["tasksPerBin"]
        row = (3000 - 1000) // tasks_per_bin
        mean_end_us = 1000 + (row + 0.5) * tasks_per_bin + 0.5
        shares = page_data.get_grid_shares(data, row, "compute")
        self.assertAlmostEqual(sum(shares) / len(shares), (mean_end_us - 2000) / 2000, delta=0.01)

    def test_invalid_values(self):
        for value, message in (("tasks=3-1", "first task of 3-1 is greater than the last"),
                               ("tasks=4", "starts at 4, but the last task is 3"),
                               ("tasks=1-", "expected a task or a range"),
                               ("from=2us,to=1us", "from (2 us) must be less than to (1 us)"),
                               ("from=1s", "must be less than the end of the run (4 us)"),
                               ("task=1", "did you mean 'tasks'")):
            result = self.run_ncsim(f"--program={STAGGERED}", "--backend=svg", f"--view={value}",
                                    status=2)
            self.assertIn(message, result.stderr)
            self.assertEqual(list(self.dir.iterdir()), [])
