"""Machines that are no SimGrid cluster: their export agrees with SimGrid, or has a note."""

import random
import xml.etree.ElementTree

import harness
import test_simgrid
import timing
from test_simgrid import SIMGRID_COMPATIBLE

EXCHANGE = ("all tasks s asynchronously send a 70000 + 999*s byte message to all other "
            "tasks then all tasks await completion then "
            "all tasks asynchronously reduce 100K bytes then all tasks await completion")
# Name: the task count, the network and further options.
MACHINES = {
    "three_level_tree": (12, "fattree,shape=2x2x2x3x2"),
    "oversubscribed_tree": (12, "fattree,oversubscription=3"),
    "ecmp": (12, "fattree,shape=2x2x2x3x2,routing=ecmp", "--seed=7"),
    "many_dragonfly_groups": (10, "dragonfly,shape=5x2x1"),
    "mixed_links": (8, "fattree,shape=2x4x2", "--link=leaf0:spine1,bandwidth=100MB/s",
                    "--link=node3:leaf1,latency=7us"),
    "failed_link": (9, "torus,shape=3x3", "--link=node0:node1,down"),
    "nodes": (11, "star", "--node=tasks=4,nics=2,bandwidth=7GB/s", "--placement=random"),
    "rails": (12, "fattree,rails=1", "--node=tasks=2,nics=2", "--placement=cyclic"),
    "straggler": (6, "star", "--node=tasks=3", "--noise=slow-task=2,slowdown=3"),
    "graph": (4, "graph,file=graph.csv"),
}
GRAPH = """from,to,bandwidth,latency
node0,left,2GB/s,100ns
node1,left,,
node2,right,500MB/s,2us
left,right,700MB/s,
node3,node2,,50ns
"""


class Machines(harness.TestCase):
    def check_machine(self, machine):
        harness.require_tool("smpirun")
        task_count, network, *options = machine
        network = f"{network},{SIMGRID_COMPATIBLE}"
        (self.dir / "graph.csv").write_text(GRAPH)
        cases = [harness.Case("exchange", (f"--tasks={task_count}", f"--network={network}"),
                              text=EXCHANGE)]
        cases += [timing.make_random_case(random.Random(f"{network}{seed}").randrange(1000),
                                          task_count, network) for seed in timing.list_seeds(1)]
        for case in cases:
            with self.subTest(case.name):
                run = case.simulate(self.dir, "simgrid", *options)
                self.assertNotIn("differ", run.stderr)
                xml.etree.ElementTree.parse(run.file(".simgrid/platform.xml"))
                test_simgrid.check_times(self, run)

    def test_summary_says_what_simgrid_cannot_express(self):
        for keys, subject in (("routing=adaptive", "a route that changes"),
                              ("overhead=1us", "overhead"), ("handshake=1us", "overhead"),
                              ("copy-bandwidth=1GB/s", "overhead"), ("model=packet", "packets")):
            run = self.simulate("all tasks synchronize", "simgrid",
                                f"--network=fattree,{keys}")
            self.assertIn(f"SimGrid cannot express {subject}", run.stderr)


harness.add_tests(Machines, {f"{name}_times_match_simgrid": machine
                             for name, machine in MACHINES.items()}, Machines.check_machine)
