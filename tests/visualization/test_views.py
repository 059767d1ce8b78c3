"""The text, svg and html views agree with truth, and stay small and well-formed on any run."""

import csv
import fcntl
import json
import os
import pty
import re
import struct
import termios
import xml.etree.ElementTree as ElementTree

import harness
import page_data

SVG = {"": "http://www.w3.org/2000/svg"}
STATES = {"compute": ["running"], "send": ["send", "async_send"],
          "receive": ["receive", "async_receive"], "await": ["await"],
          "sync": ["sync"],
          "collective": ["collective"]}
LATE_SENDER = """task 0 computes for 30 microseconds then
task 0 sends a 69000 byte message to task 1 then
task 1 computes for 100 microseconds."""
# Each task computes for as many microseconds as its number, and then waits for the others.
STAGGERED = """all tasks t compute for t microseconds then
all tasks t asynchronously send a 0 byte message to task (t + 1) mod num_tasks then
all tasks await completion then
all tasks synchronize."""
MARKUP_TEXT = "</script><!-- ]]> & \" ' <b>\x1b[31m"


def list_arrows(svg):
    """Excludes the legend's sample arrow, which is in a later group."""
    group = svg.find("g[@marker-end][@opacity]", SVG)
    return [] if group is None else [
        tuple(map(float, re.findall(r"[\d.]+", path.get("d")))) for path in group]


def list_labels(svg):
    return [text.text for text in svg.iterfind(".//text", SVG)]


class Corpus(harness.TestCase):
    def assert_operations_match_truth(self, data, truth):
        operations = data["operations"]
        arrows = [(operation, operations[operation.next])
                  for operation in operations
                  if operation.departure_time is not None]
        self.assertEqual(len(arrows), truth["messages"])
        for send, receive in arrows:
            self.assertIn(receive.mnemonic, ("recv", "irecv"))
            self.assertEqual((send.task, send.peer, send.bytes),
                             (receive.peer, receive.task, receive.bytes))
            times = [send.begin, send.departure_time, send.arrival_time,
                     send.receive_end_time]
            self.assertEqual(times, sorted(times), send)
        members = [operation
                   for operation in operations
                   if re.search("sync|multicast|reduce|gather|scatter|alltoall",
                                operation.mnemonic)]
        self.assertEqual(sum(operation.next < 0 for operation in members),
                         sum(truth["collectives"].values()))
        if data["deadlockedCount"]:
            deadlocked = page_data.ACTIVITIES.index("deadlocked")
            self.assertEqual(sum(operation.activity == deadlocked
                                 for operation in operations),
                             data["deadlockedCount"])
            return
        activity_times = [dict.fromkeys(STATES, 0) for _ in truth["per_task"]]
        for operation in operations:
            activity = page_data.ACTIVITIES[operation.activity]
            activity_times[operation.task][activity] += operation.end - operation.begin
        for actual, task in zip(activity_times, truth["per_task"]):
            for activity, states in STATES.items():
                self.assertAlmostEqual(float(actual[activity]),
                                       sum(task["state_ns"][state]
                                           for state in states),
                                       places=3)

    def assert_views_match_truth(self, case):
        run = case.simulate(self.dir, "text,svg,html")
        data, truth = page_data.read_page_data(run.file(".html")), run.truth
        self.assertEqual(float(data["end"]), truth["end_ns"])
        self.assertEqual(sum(cell[2] for cell in data["matrix"]),
                         truth["messages"])
        self.assertEqual(sum(cell[3] for cell in data["matrix"]),
                         truth["bytes"])
        self.assertEqual([sum(cell[column] for cell in data["collectiveMatrix"])
                          for column in (2, 3)],
                         [data["collectiveMessageCount"], data["collectiveBytes"]])
        self.assertEqual(data["collectiveCounts"],
                         {kind: count for kind, count in truth["collectives"].items() if count})
        self.assertEqual(sum(sum(line["path"].values())
                             for line in data["lines"]),
                         data["end"])
        if "operations" in data:
            self.assert_operations_match_truth(data, truth)
        svg = ElementTree.parse(run.file(".svg")).getroot()
        if not any(label.startswith("Aggregated")
                   for label in list_labels(svg)):
            self.assertEqual(len(list_arrows(svg)), truth["messages"])
        self.assertLessEqual(max(map(len, run.stdout.splitlines())), 80)

    def test_text_svg_and_html_match_truth(self):
        for case in harness.list_corpus_cases() + harness.list_deadlock_cases():
            with self.subTest(case.name):
                self.assert_views_match_truth(case)


class TerminalView(harness.TestCase):
    def render_to_terminal(self, pattern, *options, columns=47, color=False,
                           status=0):
        """Returns the output on a pseudoterminal. It must fit in the kernel's buffer."""
        controller, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ,
                    struct.pack("4H", 24, columns, 0, 0))
        self.run_ncsim(f"--program={pattern}", "--backend=text",
                       "--network=star",
                       *options,
                       stdout=terminal, status=status,
                       env={"TERM": "xterm", "NO_COLOR": "" if color else "1"})
        os.write(terminal, b"\0")
        output = b""
        while not output.endswith(b"\0"):
            output += os.read(controller, 4096)
        os.close(terminal)
        os.close(controller)
        return output[:-1].decode()

    def test_color_changes_only_escape_sequences(self):
        colored = self.render_to_terminal(LATE_SENDER, color=True)
        self.assertIn("\x1b[", colored)
        self.assertEqual(re.sub(r"\x1b\[[\d;]*m", "", colored),
                         self.render_to_terminal(LATE_SENDER))

    def test_one_deadlocked_task_of_20000_is_visible(self):
        output = self.render_to_terminal("all tasks compute for 1 microsecond then "
                                         "task 5 receives a message from task 6",
                                         "--tasks=20000",
                                         status=harness.DEADLOCK)
        self.assertRegex(output, r"0-624 \|#+X+\|")

    def test_two_task_timeline_matches_expected_text(self):
        self.assertEqual(self.render_to_terminal(LATE_SENDER).splitlines()[1:],
                         [
            "",
            "task",
            "   0 |######>>>>>>>>>>>>>>                    |",
            "   1 |--------------------####################|",
            "     +---------+---------+---------+---------+-",
            "     0         50 us     100 us    150 us",
            "",
            "# compute   > send   - receive",
            "A column is 5 us and shows its main activity.",
        ])

    def test_many_tasks_fit_any_width(self):
        for columns in (30, 80, 120):
            lines = self.render_to_terminal(STAGGERED, "--tasks=1000",
                                            columns=columns).splitlines()
            self.assertEqual(max(map(len, lines)), columns)
            self.assertEqual(sum(line.endswith("|") for line in lines), 25)
            self.assertIn("Aggregated: a row is 40 tasks", " ".join(lines))

    def test_deadlock_at_time_zero_is_visible(self):
        output = self.render_to_terminal("all tasks t send a message to task (t + 1) mod num_tasks",
                                         status=harness.DEADLOCK)
        self.assertEqual(output.count(f"|{'X' * 40}|"), 4)


class SvgView(harness.TestCase):
    def render_svg(self, pattern, *options):
        self.path = self.simulate(pattern, "svg", "--network=star",
                                  *options).file(".svg")
        return ElementTree.parse(self.path).getroot()

    def test_arrow_endpoints_match_message_times(self):
        svg = self.render_svg(LATE_SENDER)
        ticks = {text.text: float(text.get("x"))
                 for text in svg.iterfind(".//text", SVG)}
        [(x0, y0, x1, y1)] = list_arrows(svg)
        self.assertAlmostEqual(x0, (ticks["20 µs"] + ticks["40 µs"]) / 2,
                               delta=0.1)
        self.assertEqual(x1, ticks["100 µs"])
        self.assertLess(y0, y1)
        self.assertEqual(list_labels(svg)[-5:],
                         ["compute", "compute, line 3", "send", "receive",
                          "message"])

    def test_a_collective_joins_its_members(self):
        svg = self.render_svg("tasks t such that t is even synchronize",
                              "--tasks=6")
        self.assertEqual(len(svg.findall(".//circle", SVG)), 3)
        self.assertIn("one collective", list_labels(svg))

    def test_one_deadlocked_task_of_20000_is_visible(self):
        run = self.simulate("all tasks compute for 1 microsecond then task 5 receives a message "
                            "from task 6", "svg", "--network=star",
                            "--tasks=20000",
                            status=harness.DEADLOCK)
        svg = ElementTree.parse(run.file(".svg")).getroot()
        *_, marker, _, legend_entry = svg.findall("rect", SVG)
        self.assertEqual((list_labels(svg)[-1], marker.get("fill")),
                         ("deadlocked", legend_entry.get("fill")))
        self.assertGreater(float(marker.get("width")), 100)

    def test_the_longest_legend_fits(self):
        pattern = """all tasks t compute for t microseconds then
            task 0 sends a 1 megabyte message to task 1 then
            task 2 asynchronously sends a 1 megabyte message to task 3 then
            all tasks await completion then all tasks synchronize then
            all tasks compute for 5 microseconds then all tasks reduce an integer then
            all tasks t send a message to task (t + 1) mod num_tasks"""
        run = self.simulate(pattern, "svg", "--network=star", "-T", 16,
                            status=harness.DEADLOCK)
        svg = ElementTree.parse(run.file(".svg")).getroot()
        legend_entries = svg.findall("text[@font-size='14']", SVG)
        self.assertEqual((len(legend_entries), svg.get("height")), (11, "540"))
        self.assertLess(max(float(legend_entry.get("x"))
                            + 7 * len(legend_entry.text)
                            for legend_entry in legend_entries), 960)

    def test_large_run_is_aggregated_with_a_note(self):
        svg = self.render_svg(STAGGERED, "--tasks=2000")
        self.assertTrue(any("Aggregated: a row is 50 tasks" in label
                            for label in list_labels(svg)))
        self.assertLess(self.path.stat().st_size, 500_000)


class PageData(harness.TestCase):
    def generate_data(self, pattern, *options):
        self.path = self.simulate(pattern, "html", *options).file(".html")
        return page_data.read_page_data(self.path)

    def test_grid_preserves_activity_time_per_task_bin(self):
        task_count = 5003  # a prime, so the last task bin is partial
        run = self.simulate(page_data.exceed_operation_limit(STAGGERED, task_count), "html",
                            f"--tasks={task_count}", "--network=loggops")
        data = page_data.read_page_data(run.file(".html"))
        tasks_per_bin, time_bin_count = data["grid"]["tasksPerBin"], data["grid"]["timeBinCount"]
        for first in (0, 100 * tasks_per_bin,
                      task_count - task_count % tasks_per_bin):
            task_bin = run.truth["per_task"][first:first + tasks_per_bin]
            for activity, states in STATES.items():
                total = sum(task["state_ns"][state] for task in task_bin
                            for state in states)
                mean = total / len(task_bin)
                shares = page_data.get_grid_shares(data,
                                                   first // tasks_per_bin,
                                                   activity)
                self.assertAlmostEqual(sum(shares) / time_bin_count,
                                       mean / run.truth["end_ns"],
                                       delta=1 / 255)  # a share is one byte
        lines = data["grid"]["lines"][100 * time_bin_count:101 * time_bin_count]
        self.assertEqual((lines[0], lines[time_bin_count // 2]), (1, 4))

    def test_the_critical_path_starts_at_the_sender(self):
        data = self.generate_data("task 2 multicasts a 1 kilobyte message to task 0",
                                  "--network=star")
        self.assertEqual(data["steps"], [[2, 0, 0, data["end"]]])

    def test_a_long_run_is_sampled(self):
        data = self.generate_data(page_data.exceed_operation_limit("""
            for each i in {1, ..., 60000} {
            task 0 sends a message to task 1 then task 1 sends a message to task 0 then
            task 0 logs i as "i" then task 0 outputs i }""", 2), "--network=loggops")
        self.assertNotIn("operations", data)
        self.assertLessEqual(len(data["steps"]), 20000)
        self.assertEqual({step[2] for step in data["steps"]}, {0, 1})
        self.assertEqual(data["logs"][0]["columns"][0]["values"],
                         list(range(1, 60001, 120)))
        self.assertEqual((len(data["outputs"]), data["outputCount"]),
                         (200, 60000))
        self.assertLess(self.path.stat().st_size, 2_000_000)

    def test_page_of_100000_tasks_is_under_5_mb(self):
        data = self.generate_data(STAGGERED, "--tasks=100000")
        self.assertEqual(sum(cell[2] for cell in data["matrix"]), 100000)
        self.assertLess(self.path.stat().st_size, 5_000_000)

    def test_truncated_source_keeps_totals_of_critical_lines(self):
        data = self.generate_data("task 0 computes for 1 microsecond then\n" * 6000
                                  + "task 0 computes for 1 second.",
                                  "--network=loggops")
        self.assertEqual(len(data["source"]), 5000)
        self.assertEqual([line["line"] for line in data["lines"]][-2:],
                         [5000, 6001])

    def test_link_load_adds_up_to_the_links_bytes(self):
        data = self.generate_data("all tasks t asynchronously send a 50000 * (t + 1) byte message "
                                  "to task 0 then all tasks await completion",
                                  "--network=star",
                                  "-T", 20)
        self.assertEqual((len(data["links"]), data["usedLinkCount"]), (12, 20))
        self.assertEqual(data["links"][0]["peakFlowCount"], 19)
        for link in data["links"]:
            # The bandwidth is 1 byte per nanosecond.
            transferred_bytes = sum(link["loads"]) / len(link["loads"]) * data["linksEnd"]
            self.assertAlmostEqual(transferred_bytes, link["bytes"],
                                   delta=data["linksEnd"] / 200)

    def test_error_in_logs_writes_no_page(self):
        result = self.run_ncsim('--program=for each i in {1, 2} task 0 logs the i as "i"',
                                "--backend=html", status=1)
        self.assertIn("error", result.stderr)
        self.assertEqual(list(self.dir.iterdir()), [])


class LinkStatistics(harness.TestCase):
    def test_statistics_cover_a_transfer_that_outlasts_the_run(self):
        run = self.simulate(
            "task 0 computes for 1 microsecond then "
            "task 0 sends a 60000 byte message to unsuspecting task 1",
            "stats,analysis,html", "--network=star,latency=0", status=harness.DEADLOCK)
        analysis = json.loads(run.file(".analysis.json").read_text())
        data = page_data.read_page_data(run.file(".html"))
        self.assertEqual((analysis["end_ns"], analysis["links_end_ns"],
                          data["linksEnd"]),
                         (1000, 61000, 61000))
        self.assertEqual([link["busy_ns"] for link in analysis["links"]],
                         [60000, 60000])
        self.assertIn("until the last transfer ends at 61 us", run.stdout)
        self.assertEqual(re.findall(r"KiB +([\d.]+)%", run.stdout),
                         ["98.4", "98.4"])
        for link in data["links"]:
            self.assertAlmostEqual(float(sum(link["loads"])) / len(link["loads"]),
                                   60 / 61,
                                   places=3)

    def test_no_link_is_busy_for_longer_than_the_statistics_cover(self):
        for case in harness.list_deadlock_cases():
            with self.subTest(case.name):
                options = [] if case.network != "logical" else ["--network=star"]
                run = case.simulate(self.dir, "analysis", *options,
                                    status=(0, harness.DEADLOCK))
                analysis = json.loads(run.file(".analysis.json").read_text())
                self.assertGreaterEqual(analysis["links_end_ns"],
                                        analysis["end_ns"])
                for link in analysis["links"]:
                    self.assertLessEqual(link["shared_ns"], link["busy_ns"])
                    self.assertLessEqual(link["busy_ns"],
                                         analysis["links_end_ns"])


class Collectives(harness.TestCase):
    def render_views(self, pattern, *options):
        """Returns the terminal's text, the SVG root and the page's data."""
        self.result = self.simulate(pattern, "text,svg,html,messages", "--network=star", *options)
        return (self.result.stdout, ElementTree.parse(self.result.file(".svg")).getroot(),
                page_data.read_page_data(self.result.file(".html")))

    def test_text_and_svg_give_each_name_and_size(self):
        for statement, expected in (
                ("all tasks gather a 1K byte message to task 0", "gather, 1 KiB per task"),
                ("task 0 scatters a 8*(t+1) byte message to all tasks t",
                 "scatterv, 8 bytes to 32 bytes per task"),
                ("all tasks asynchronously allgather a 1K byte message then "
                 "all tasks await completion", "iallgather, 1 KiB per task"),
                ("all tasks s alltoall a 8*(s+d+1) byte message to all tasks d",
                 "alltoallv, 8 bytes to 56 bytes per pair"),
                ("for each n in {1K, 2K} all tasks reduce-scatter n doublewords",
                 "reduce-scatter, 8 KiB to 16 KiB"),
                ("all tasks reduce 1K halfwords", "allreduce, 2 KiB")):
            with self.subTest(expected):
                text, svg, _ = self.render_views(statement, "--tasks=4")
                self.assertIn(f"\nline 1: {expected}\n", text)
                self.assertIn(f"Line 1: {expected}", list_labels(svg))
                self.assertIn(expected.split(",")[0], list_labels(svg))

    def test_asynchronous_collective_has_markers_and_no_connector(self):
        _, svg, _ = self.render_views("all tasks asynchronously reduce 1K doublewords then "
                                      "all tasks await completion", "--tasks=4")
        self.assertEqual(len(svg.findall("rect[@width='3']", SVG)), 4)
        self.assertEqual(svg.findall(".//circle", SVG), [])
        self.assertNotIn("one collective", list_labels(svg))

    def test_page_arrows_match_the_messages_back_end(self):
        _, _, data = self.render_views("all tasks alltoall a 100 byte message then\n"
                                       "all tasks reduce 1M doublewords", "--tasks=5")
        with self.result.file(".messages.csv").open() as file:
            expected = [[row[key] for key in ("source", "destination", "line", "departed_ns",
                                              "arrived_ns")] for row in csv.DictReader(file)]
        self.assertGreater(len(expected), 20)
        self.assertEqual([list(map(str, row)) for row in data["collectiveMessages"]], expected)

    def test_lists_of_many_collectives_and_regions_are_bounded(self):
        statement = f'region "{"x" * 500}" {{ all tasks alltoall a 1K byte message }}'
        text, svg, data = self.render_views(" then\n".join([statement] * 1100), "--tasks=2")
        self.assertEqual(text.count("... and 1,092 more"), 2)
        self.assertRegex(list_labels(svg)[-1], r"^Line 1: .{1,130}; and 1097 more$")
        self.assertEqual((len(data["algorithms"]), data["collectiveLineCount"]), (200, 1100))
        self.assertEqual((len(data["regions"]), data["regions"][0][1]), (1000, "x" * 40 + "..."))

    def test_region_name_stays_text(self):
        name = MARKUP_TEXT.replace('"', '\\"')
        text, svg, data = self.render_views(
            f'region "outer" {{\nregion "{name}" {{ task 0 computes for 1 microsecond }} }}')
        expected = "outer > " + MARKUP_TEXT.replace("\x1b", "?")
        self.assertIn(f"lines 1-2: outer\nline 2: {expected}\n", text)
        self.assertEqual(svg.find("g/title", SVG).text, f"compute, line 2 ({expected})")
        self.assertEqual(dict(data["regions"])[data["operations"][0].region_id], expected)


class ReassignedTasks(harness.TestCase):
    PATTERN = "task 0 is assigned to processor 1 then task 0 computes for 5 microseconds"

    def test_stats_labels_rows_as_processors(self):
        run = self.simulate(self.PATTERN, "stats", "--network=star",
                            "--tasks=2")
        self.assertRegex(run.stdout,
                         r"Time by processor\n  processor +computing.*\n  0 +0 .*\n  1 +5 us")

    def test_text_and_svg_label_rows_as_processors(self):
        run = self.simulate(self.PATTERN, "text,svg", "--network=star",
                            "--tasks=2")
        self.assertRegex(run.stdout,
                         r"\nprocessor\n {8}0 \| +\|\n {8}1 \|#+\|")
        labels = list_labels(ElementTree.parse(run.file(".svg")).getroot())
        self.assertLessEqual({"processor 0", "processor 1"}, set(labels))


class UserSuppliedText(harness.TestCase):
    def test_page_is_independent_of_pattern_directory(self):
        (self.dir / "deadlock.ncptl").write_text("task 0 receives a message from task 1")
        pages = [self.run_ncsim(path, "--backend=html", "-o", "-",
                                status=harness.DEADLOCK).stdout
                 for path in ("deadlock.ncptl", self.dir / "deadlock.ncptl")]
        self.assertTrue(pages[0] == pages[1])
        self.assertIn("deadlock.ncptl:1:1: error", pages[0])

    def test_file_name_is_escaped(self):
        name = MARKUP_TEXT.replace("/", "") + "\udcff.ncptl"
        (self.dir / name).write_text(LATE_SENDER)
        output = self.run_ncsim(name, "--backend=text,svg,html", "-o",
                                "out").stdout
        self.assertNotIn("\x1b", output)
        svg = ElementTree.parse(self.dir / "out.svg").getroot()
        self.assertIn("<script><!-- ]]> & \" ' <b>", list_labels(svg)[0])
        self.assertIn("<script><!--",
                      page_data.read_page_data(self.dir / "out.html")["name"])
