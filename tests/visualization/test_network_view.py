"""The network view: the numbers of --backend=network, and the page's data."""

import base64
import collections
import json
import os
import re
import shlex
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import harness
from page_data import read_page_data

SVG = "{http://www.w3.org/2000/svg}"
PERMUTATION = """all tasks t asynchronously send a 10000*(t mod 3 + 1) byte message
                 to task (5*t + 3) mod num_tasks then all tasks await completion"""
INCAST = """tasks t such that t > 0 asynchronously send a 1M byte message to task 0
            then all tasks await completion"""
GRAPH = "from,to\nnode0,left\nnode1,left\nnode2,right\nnode3,right\nleft,right\n"
# Each link between nodes is an edge of its own in these machines.
SMALL_MACHINES = (
    ("-T8", "--network=star", "--link=node3:switch,bandwidth=100MB/s"),
    ("-T16", "--network=torus", "--link=node5:node6,down"),
    ("-T64", "--network=torus,shape=4x4x4"),
    ("-T16", "--network=fattree,routing=ecmp", "--seed=5"),
    ("-T16", "--network=fattree,shape=2x2x2x4x2"),
    ("-T16", "--network=fattree,rails=1,shape=4x4x2", "--node=tasks=2,nics=2"),
    ("-T24", "--network=dragonfly,shape=3x4x2"),
    ("-T4", "--network=graph,file=graph.csv"),
)
ADAPTIVE_MACHINES = (
    ("-T16", "--network=fattree,routing=adaptive", "--link=leaf0:spine1,bandwidth=100MB/s"),
    ("-T16", "--network=fattree,routing=adaptive,model=packet,header=0"),
    ("-T24", "--network=dragonfly,shape=3x4x2,routing=adaptive"),
)


def read_link_titles(run):
    """Maps the name of each edge to the rest of its title."""
    root = ElementTree.parse(run.file(".network.svg")).getroot()
    return dict(path.findtext(f"{SVG}title").split(": ", 1)
                for path in root.iter(f"{SVG}path") if path.get("class") == "link")


def parse_number(pattern, title):
    match = re.search(pattern.replace("N", r"([\d.e-]+)"), title)
    return float(match[1]) if match else 0


def read_analysis(run):
    return json.loads(run.file(".analysis.json").read_text(encoding="utf-8"))


def get_load_percent(link, analysis):
    return 100 * link["bytes"] / (link["bandwidth"] * analysis["links_end_ns"] / 1e9)


class NetworkView(harness.TestCase):
    def setUp(self):
        (self.dir / "graph.csv").write_text(GRAPH)

    def test_loads_and_bytes_equal_those_of_the_analysis(self):
        adaptive = ("-T16", "--network=fattree,routing=adaptive")
        for options in (*SMALL_MACHINES, adaptive):
            with self.subTest(options):
                run = self.simulate(PERMUTATION, "network,analysis", *options)
                titles = read_link_titles(run)
                analysis = read_analysis(run)
                self.assertTrue(analysis["links"])
                for link in analysis["links"]:
                    if "crossbar" in link["name"]:
                        continue
                    title = titles.pop(link["name"].replace("->", "→"))
                    self.assertEqual(parse_number("N bytes", title), link["bytes"])
                    self.assertAlmostEqual(parse_number("load N%", title),
                                           get_load_percent(link, analysis), delta=0.06)
                for name, title in titles.items():
                    if not name.startswith("within"):
                        self.assertRegex(title, "^load 0%, 0 bytes")

    def test_routes_and_users_account_for_the_bytes_of_each_link(self):
        for options in SMALL_MACHINES + ADAPTIVE_MACHINES:
            with self.subTest(options):
                run = self.simulate(PERMUTATION, "html", *options)
                network = read_page_data(run.file(".html"))["network"]
                sizes = collections.defaultdict(list)
                for sender, _, edges, *_ in network["routes"]:
                    for edge in edges:
                        sizes[edge].append(10000 * (sender % 3 + 1))
                self.assertTrue(sizes)
                for index, edge in enumerate(network["edges"]):
                    if edge["linkCount"] == 1:
                        self.assertEqual(edge["bytes"], sum(sizes[index]), edge["name"])
                    self.assertEqual(edge.get("pairCount", 0), len(sizes[index]))
                    self.assertEqual([pair[3] for pair in edge.get("pairs", [])],
                                     sorted(sizes[index], reverse=True)[:6])

    def test_shares_of_sprayed_messages_account_for_the_bytes_of_each_link(self):
        run = self.simulate(PERMUTATION, "html", "-T16",
                            "--network=fattree,routing=spray,model=packet,mtu=1000,header=0")
        network = read_page_data(run.file(".html"))["network"]
        sizes = collections.Counter()
        for sender, _, edges, _, *shares in network["routes"]:
            for edge, share in zip(edges, shares[0] if shares else [1] * len(edges), strict=True):
                sizes[edge] += round(10 * (sender % 3 + 1) * share) * 1000
        self.assertGreater(max(len(route[2]) for route in network["routes"]), 4)
        for index, edge in enumerate(network["edges"]):
            self.assertEqual(edge["bytes"], sizes[index], edge["name"])
            if edge.get("pairCount", 0) <= 6:
                self.assertEqual(edge["bytes"], sum(pair[3] for pair in edge.get("pairs", [])))

    def test_queues_and_pauses_equal_those_of_the_analysis(self):
        run = self.simulate(INCAST, "network,analysis", "-T4", "--network=star,model=packet")
        titles = read_link_titles(run)
        analysis = read_analysis(run)
        self.assertIn("paused", titles["node 1 → switch"])
        self.assertTrue(analysis["ports"])
        for port in analysis["ports"]:
            title = titles[port["name"].replace("->", "→")]
            self.assertEqual(parse_number("queue N bytes", title), port["peak_queue_bytes"])
            self.assertAlmostEqual(parse_number("paused N%", title),
                                   100 * port["paused_ns"] / analysis["links_end_ns"], delta=0.1)

    def test_view_selects_the_time_range(self):
        run = self.simulate(
            "task 0 sends a 100000 byte message to task 1 then "
            "task 1 sends a 100000 byte message to task 0",
            "network,html", "-T2", "--network=star,latency=0", "--view=from=75us,to=175us")
        titles = read_link_titles(run)
        self.assertEqual(titles["node 0 → switch"], "load 25%")
        self.assertEqual(titles["node 1 → switch"], "load 75%")
        edge = read_page_data(run.file(".html"))["network"]["edges"][0]
        self.assertEqual(base64.b64decode(edge["loads"]), bytes([250] * 100 + [0] * 300))

    def test_changed_links_are_marked_in_both_directions(self):
        titles = read_link_titles(self.simulate(
            PERMUTATION, "network", "-T16", "--network=fattree", "--link=leaf0:spine0,down",
            "--link=leaf1:spine1,bandwidth=100MB/s", "--link=leaf2:spine2,latency=20us"))
        for i, fault in enumerate(("down", "slow: 100 MB/s", "latency 20 µs")):
            self.assertRegex(titles[f"leaf {i} → spine {i}"], f", {fault}$")
            self.assertRegex(titles[f"spine {i} → leaf {i}"], f", {fault}$")

    def test_large_machines_are_aggregated_and_keep_all_bytes(self):
        (self.dir / "ring.csv").write_text("from,to\n" + "".join(
            f"node{i},s{i // 8}\n" + (f"s{i},s{(i + 1) % 128}\n" if i < 128 else "")
            for i in range(1024)))
        for network in ("star", "torus", "torus,shape=4x4x4x4x4", "fattree", "dragonfly",
                        "fattree,shape=8x8x8x16x8", "graph,file=ring.csv"):
            with self.subTest(network):
                run = self.simulate(PERMUTATION, "network,analysis", "-T1024",
                                    f"--network={network}")
                titles = read_link_titles(run).values()
                self.assertIn("Aggregated", run.file(".network.svg").read_text(encoding="utf-8"))
                self.assertLess(len(titles), 300)
                svg = ElementTree.parse(run.file(".network.svg"))
                for label in svg.iterfind(f".//{SVG}g/{SVG}text"):
                    self.assertTrue(label.text)
                    self.assertGreaterEqual(float(label.get("font-size")), 10, label.text)
                analysis = read_analysis(run)
                links = analysis["links"]
                self.assertEqual(sum(parse_number("N bytes", title) for title in titles),
                                 sum(link["bytes"] for link in links))
                self.assertAlmostEqual(max(parse_number("load N%", title) for title in titles),
                                       max(get_load_percent(link, analysis) for link in links),
                                       delta=0.06)

    def test_image_in_the_manual_is_current(self):
        root = Path(__file__).parents[2]
        manual = (root / "docs/network-view.md").read_text(encoding="utf-8")
        command = re.search(r"```sh\nncsim (.*?)```", manual, re.DOTALL)[1].replace("\\\n", "")
        pattern, *options = shlex.split(command)
        self.run_ncsim(root / pattern, *options, "-o", "image")
        actual = (self.dir / "image.network.svg").read_bytes()
        image = root / "docs/images/network.svg"
        if os.environ.get("NCSIM_UPDATE_IMAGES"):
            image.write_bytes(actual)
        self.assertEqual(actual, image.read_bytes())

    def test_model_without_links_is_refused(self):
        run = self.simulate(PERMUTATION, "network", "-T4", "--network=loggops", status=2)
        self.assertIn("needs a --network that has links", run.stderr)
        self.assertFalse(run.file(".network.svg").exists())
