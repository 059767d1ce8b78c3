"""The chart of a sweep has the numbers of its CSV file, and its page stays within its size."""

import csv
import math
import re
import statistics
import xml.etree.ElementTree as ElementTree

import harness
import page_data

SVG = {"": "http://www.w3.org/2000/svg"}
UNIT_FACTORS = {"": 1, "%": 1, "ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9,
                "B": 1, "kB": 1e3, "KiB": 1024, "MiB": 1024 ** 2}
SIZE = 'size is "Bytes" and comes from "--size" or "-s" with default 8.\n'
ALLREDUCE = SIZE + "all tasks reduce size/8 doublewords."
# The run time is 100 + 800/n microseconds.
AMDAHL = """task 0 computes for 100 microseconds then
all tasks compute for 800/num_tasks microseconds."""
MARKUP_TEXT = "</script></svg><!-- ]]> & <b>"


def parse_quantity(text):
    number, unit = re.fullmatch(r"(-?[\d,.]+) ?(.*)", text).groups()
    return float(number.replace(",", "")) * UNIT_FACTORS[unit]


def list_numbers(path):
    return [float(number) for number in re.findall(r"[\d.]+", path.get("d"))]


def list_texts(element, selector="."):
    return [text.text for text in element.iterfind(f"{selector}//text", SVG)]


def list_notes(svg):
    return " ".join(text.text for text in svg.iterfind("text[@class='note']", SVG))


class Panel:
    """Reads values as a viewer does: from positions, by the labels of the ticks."""

    def __init__(self, element):
        self.element = element

    def get_title(self, axis):
        return self.element.find(f"text[@class='{axis}-title']", SVG).text

    def read_value(self, axis, pixel):
        ticks = self.element.findall(f"g[@class='{axis}-ticks']/text", SVG)
        baseline_offset = 5 if axis == "y" else 0
        start, end = (float(ticks[index].get(axis)) - baseline_offset for index in (0, -1))
        first, last = (parse_quantity(ticks[index].text) for index in (0, -1))
        fraction = (pixel - start) / (end - start)
        if ", log" in self.get_title(axis):
            return first * (last / first) ** fraction
        return first + (last - first) * fraction

    def read_curves(self, axis):
        return [[self.read_value(axis, pixel) for pixel in list_numbers(path)[axis == "y"::2]]
                for path in self.element.iterfind(".//path[@class='line']", SVG)]


class ChartTestCase(harness.TestCase):
    def draw_chart(self, pattern, *options, status=0):
        """Sets `svg`, `panels` and the CSV's `rows`."""
        (self.dir / "run.ncptl").write_text(pattern, encoding="utf-8")
        self.run_ncsim("run.ncptl", "--backend=svg", *options, status=status)
        text = (self.dir / "run.svg").read_text(encoding="utf-8")
        self.assertNotRegex(text, r"\bnan\b|\binf\b")
        self.svg = ElementTree.fromstring(text)
        self.panels = [Panel(group) for group in self.svg.iterfind("g[@class='panel']", SVG)]
        with open(self.dir / "run.sweep.csv", encoding="utf-8", newline="") as file:
            self.rows = list(csv.DictReader(file))

    def list_end_times(self, **values):
        return [float(row["end_ns"]) for row in self.rows
                if all(row[name] == value for name, value in values.items())]

    def assert_curves_close(self, curves, expected_curves):
        self.assertEqual([len(curve) for curve in curves],
                         [len(curve) for curve in expected_curves])
        for curve, expected_curve in zip(curves, expected_curves):
            for value, expected in zip(curve, expected_curve):
                self.assertTrue(math.isclose(value, expected, rel_tol=0.01),
                                f"{curve} != {expected_curve}")


class Chart(ChartTestCase):
    def test_lines_and_crossover_on_logarithmic_axes(self):
        algorithms = ("ring", "recursive-doubling")
        self.draw_chart(ALLREDUCE, "-T64", "--network=star", "--sweep=size=256K,1K,4K,16K,64K",
                        "--sweep=collectives.allreduce=" + ",".join(algorithms))
        [panel] = self.panels
        self.assertEqual((self.svg.get("width"), self.svg.get("height")), ("960", "540"))
        self.assertEqual(panel.get_title("x"), "Bytes, log scale")
        self.assertEqual(panel.get_title("y"), "Run time, log scale")
        self.assert_curves_close(panel.read_curves("x"), 2 * [[1024 * 4 ** i for i in range(5)]])
        self.assert_curves_close(panel.read_curves("y"), [
            sorted(self.list_end_times(**{"collectives.allreduce": name})) for name in algorithms])
        self.assertEqual(list_texts(panel.element, "g[@class='crossover']"),
                         [f"≈ {29767 / 1024:.1f} KiB"])
        self.assertIn("ring becomes faster than recursive-doubling", list_notes(self.svg))

    def test_arithmetic_values_have_linear_axes_and_parallel_lines_do_not_cross(self):
        self.draw_chart(SIZE + "task 0 sends a size byte message to task 1.", "--network=star",
                        "--sweep=network.latency=1us,...,4us", "--sweep=size=1000,2000")
        [panel] = self.panels
        self.assertEqual(list_texts(panel.element, "g[@class='x-ticks']"),
                         ["1 µs", "2 µs", "3 µs", "4 µs"])
        self.assertEqual(panel.get_title("y"), "Run time")
        self.assert_curves_close(panel.read_curves("y"),
                                 [[3000, 5000, 7000, 9000], [4000, 6000, 8000, 10000]])
        self.assertEqual(list_texts(panel.element, "g[@class='crossover']"), [])

    def test_strong_scaling(self):
        self.draw_chart(AMDAHL, "--network=star", "--sweep=tasks=2,4,8,16")
        _, speedup, efficiency = self.panels
        self.assertEqual(speedup.get_title("y"), "Speed-up, log scale")
        self.assert_curves_close(speedup.read_curves("y"), [[1, 500 / 300, 500 / 200, 500 / 150]])
        self.assert_curves_close(efficiency.read_curves("y"), [[100, 83.3, 62.5, 41.7]])

    def test_weak_scaling_with_tasks_as_the_second_name(self):
        self.draw_chart("all tasks compute for 96 + num_tasks microseconds.",
                        "--sweep=network=star,torus", "--sweep=tasks=4,24,104")
        _, _, speedup, efficiency = self.panels
        self.assert_curves_close(speedup.read_curves("y"), 2 * [[1, 6 / 1.2, 26 / 2]])
        self.assert_curves_close(efficiency.read_curves("y"), 2 * [[100, 100 / 1.2, 50]])
        self.assertIn("Weak scaling", list_notes(self.svg))
        self.assertIn("star and torus coincide", list_notes(self.svg))

    def test_mean_and_range_over_seeds(self):
        self.draw_chart(AMDAHL, "-T2", "--network=star", "--sweep=noise.jitter=20%,50%",
                        "--sweep=seed=1,...,6")
        [panel] = self.panels
        samples = [self.list_end_times(**{"noise.jitter": value}) for value in ("20%", "50%")]
        self.assert_curves_close(panel.read_curves("y"), [list(map(statistics.mean, samples))])
        whiskers = re.findall(r"M[\d.]+ ([\d.]+)[^V]*V([\d.]+)",
                              panel.element.find(".//path[@class='range']", SVG).get("d"))
        self.assert_curves_close(
            [[panel.read_value("y", float(pixel)) for pixel in ends] for ends in whiskers],
            [[min(sample), max(sample)] for sample in samples])

    def test_legend_has_the_spread_if_the_seed_is_on_the_x_axis(self):
        self.draw_chart(AMDAHL, "--network=star", "--noise=jitter=20%", "--sweep=seed=1,...,6")
        [label] = list_texts(self.svg, "g[@class='legend']")
        values = re.fullmatch("mean (.*), standard deviation (.*)", label).groups()
        times = self.list_end_times()
        self.assert_curves_close([list(map(parse_quantity, values))],
                                 [[statistics.mean(times), statistics.stdev(times)]])

    def test_categories_are_bars_from_zero(self):
        self.draw_chart(ALLREDUCE, "--sweep=network=star,loggops,logical")
        [panel] = self.panels
        self.assertEqual(list_texts(panel.element, "g[@class='x-ticks']"),
                         ["star", "loggops", "logical"])
        bars = panel.element.findall("rect[@class='bar']", SVG)
        self.assert_curves_close([[panel.read_value("y", float(bar.get("y"))) for bar in bars]],
                                 [self.list_end_times()])

    def test_description_names_the_values_of_an_option(self):
        pattern = SIZE + """method is "Method: 1 slow, 2 <fast>" and comes from "--method" or "-m"
            with default 1. task 0 computes for size*(4 - method) microseconds."""
        for sweeps, expected in ((["size=1,2", "method=2,1"], {"slow", "<fast>", "method:"}),
                                 (["method=2,1"], {"slow", "<fast>", "method"}),
                                 (["size=1,2", "method=1,3"], {"1", "3"})):
            self.draw_chart(pattern, *(f"--sweep={sweep}" for sweep in sweeps))
            texts = set(list_texts(ElementTree.parse(self.dir / "run.svg").getroot()))
            self.assertLessEqual(expected, texts)
            self.assertEqual("slow" in texts, "slow" in expected)

    def test_failed_points_interrupt_the_line(self):
        self.draw_chart(SIZE + """Assert that "not 2" with size <> 2.
            all tasks t send a size byte message to unsuspecting task 1 - t then
            all tasks t receive a size byte message from task 1 - t.""",
                        "-T2", "--network=star,eager=5", "--sweep=size=1,...,5", status=1)
        [panel] = self.panels
        line = panel.element.find(".//path[@class='line']", SVG)
        self.assertEqual(re.findall("[ML]", line.get("d")), ["M", "M", "L"])
        self.assert_curves_close(panel.read_curves("x"), [[1, 3, 4]])
        for status, size in (("error", 2), ("deadlock", 5)):
            [symbol] = panel.element.findall(f".//path[@class='{status}']", SVG)
            self.assertAlmostEqual(panel.read_value("x", list_numbers(symbol)[0]), size, 2)
        self.assertIn("2 of 5 points failed: size=2 (error); size=5 (deadlock).",
                      list_notes(self.svg))

    def test_degenerate_sweeps_are_well_formed(self):
        for pattern, sweep, status in (("task 0 computes for 0 microseconds.", "tasks=1,2", 0),
                                       (ALLREDUCE, "size=8", 0),
                                       ('Assert that "never" with num_tasks < 0.', "tasks=1,2", 1),
                                       (SIZE + 'task 0 logs 10**300*size as "y".', "size=-1,1", 0)):
            with self.subTest(pattern):
                self.draw_chart(pattern, "--network=star",
                                f"--sweep={sweep}", status=status)
                self.assertEqual([panel.get_title("y") for panel in self.panels], ["Run time"])

    def test_logs_tables_are_overlaid(self):
        self.draw_chart((harness.EXAMPLES / "latency.ncptl").read_text(encoding="utf-8"),
                        "--sweep=network=star,latency=1us;star,latency=4us")
        latency, bandwidth = self.panels
        sizes = [4 ** exponent for exponent in range(8)]  # below the eager limit
        times = [[2 * link_latency + size / 1000 for size in sizes] for link_latency in (1, 4)]
        self.assert_curves_close([curve[:8] for curve in latency.read_curves("x")], 2 * [sizes])
        self.assert_curves_close([curve[:8] for curve in latency.read_curves("y")], times)
        self.assertIn("Bandwidth (MB/s)", bandwidth.get_title("y"))

    def test_logged_value_is_drawn_against_the_swept_name(self):
        self.draw_chart(SIZE + 'task 0 logs size as "Size" and 7 as "Seven" and size**2 as "Area".',
                        "--sweep=size=3,4,5")
        _, area = self.panels
        self.assertEqual(area.get_title("y"), "Area")
        self.assert_curves_close(area.read_curves("y"), [[9, 16, 25]])

    def test_lines_differ_without_color(self):
        self.draw_chart(ALLREDUCE, "--network=star", "--sweep=size=8,16",
                        "--sweep=network.latency=1us,...,24us")
        styles = {(line.get("stroke-dasharray"), marker.get("d").partition("m")[2])
                  for line, marker in self.svg.iterfind("g[@class='legend']/g", SVG)}
        self.assertEqual(len(styles), 24)

    def test_user_text_stays_text(self):
        self.draw_chart(SIZE.replace("Bytes", MARKUP_TEXT)
                        + f'task 0 logs 2*size as "{MARKUP_TEXT}\x1b".', "--sweep=size=1,2")
        self.assertEqual(self.panels[1].get_title("x"), MARKUP_TEXT)
        self.assertEqual(self.panels[1].get_title("y"), MARKUP_TEXT + "?")


class Page(ChartTestCase):
    def test_page_has_the_same_chart_and_each_single_run(self):
        self.draw_chart(ALLREDUCE, "--network=torus", "--sweep=tasks=3,5", "--backend=svg,html")
        sweep = page_data.read_page_data(self.dir / "run.html")
        self.assertEqual(sweep["chart"],
                         (self.dir / "run.svg").read_text(encoding="utf-8").replace(
                             "--backend=svg", "--backend=html"))
        self.assertEqual([index for index, _ in sweep["runs"]], [0, 1])
        self.run_ncsim("run.ncptl", "--network=torus", "--tasks=5", "--output=single.html")
        single = page_data.read_page_data(self.dir / "single.html")
        embedded = sweep["runs"][1][1]
        self.assertEqual(embedded["operations"], single["operations"])
        for key in ("end", "lines", "total", "steps", "links", "matrix"):
            self.assertEqual(embedded[key], single[key], key)

    def list_embedded_runs(self, pattern, point_count):
        (self.dir / "run.ncptl").write_text(SIZE + pattern, encoding="utf-8")
        self.run_ncsim("run.ncptl", "--backend=html", f"--sweep=size=1,...,{point_count // 2}",
                       "--sweep=tasks=2,3")
        self.assertLessEqual((self.dir / "run.html").stat().st_size, 20_000_000)
        sweep = page_data.read_page_data(self.dir / "run.html")
        self.assertEqual(len(sweep["points"]), point_count)
        return dict(sweep["runs"])

    def test_detail_is_reduced_to_fit_in_20_megabytes(self):
        runs = self.list_embedded_runs(
            "for 70000 repetitions task 0 sends a size byte message to task 1.", 8)
        self.assertEqual(list(runs), list(range(8)))
        for run in runs.values():
            self.assertIn("grid", run)
            self.assertEqual(run["messageCount"], 70000)

    def test_runs_are_sampled_to_fit_in_20_megabytes(self):
        runs = self.list_embedded_runs(
            " then\n".join(1000 * ["task 0 computes for size microseconds"]), 100)
        self.assertLess(len(runs), 100)
        self.assertGreater(len(runs), 40)
        self.assertEqual({index % 2 for index in runs}, {0, 1})
