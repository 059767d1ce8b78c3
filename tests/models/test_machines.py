"""Nodes, placement, deep topologies, routing and faults, against hand calculation."""

import csv
import json

import harness

MB = 1000000  # takes 1 ms on a default link
AWAIT = " then all tasks await completion"
DUMBBELL = """from,to,bandwidth,latency
node0,left,,
node1,left,,
node2,right,,2us
node3,right,,
left,right,250MB/s,5us
"""


def format_sends(*pairs, size=MB):
    return " then ".join(f"task {source} asynchronously sends a {size} byte message "
                         f"to task {target}" for source, target in pairs) + AWAIT


def format_shift(distance, size=MB):
    return (f"all tasks t asynchronously send a {size} byte message "
            f"to task (t + {distance}) mod num_tasks" + AWAIT)


class MachineTest(harness.TestCase):
    def get_arrivals(self, text, *options):
        """Returns the arrival times in ns, by (source, destination)."""
        run = self.simulate(text, "messages", *options)
        with open(run.file(".messages.csv"), encoding="utf-8", newline="") as table:
            return {(int(row["source"]), int(row["destination"])): float(row["arrived_ns"])
                    for row in csv.DictReader(table)}

    def get_end(self, text, *options):
        return self.simulate(text, "", *options).truth["end_ns"]

    def list_used_links(self, text, *options):
        run = self.simulate(text, "analysis", *options)
        analysis = json.loads(run.file(".analysis.json").read_text(encoding="utf-8"))
        return {link["name"] for link in analysis["links"]}

    def write_file(self, name, text):
        (self.dir / name).write_bytes(text.encode())

    def check_error(self, options, *expected_parts, text=format_shift(1), status=2):
        process = self.run_ncsim("--program=" + text, "--tasks=4", *options, status=status)
        for part in expected_parts:
            self.assertIn(part, process.stderr)
        self.assertEqual(list(self.dir.glob("*.prv")), [])


class Nodes(MachineTest):
    def test_default_node_links_have_ten_times_the_bandwidth_and_half_the_latency(self):
        self.assertEqual(self.get_arrivals(format_sends((0, 1), (2, 4)), "--network=star",
                                           "--node=tasks=4"),
                         {(0, 1): 100250, (2, 4): 1001000})

    def test_messages_within_a_node_share_the_receiver_link(self):
        self.assertEqual(self.get_arrivals(format_sends((1, 0), (2, 0), (0, 3)), "--network=torus",
                                           "--node=tasks=4,bandwidth=100GB/s,latency=3us"),
                         {(1, 0): 23000, (2, 0): 23000, (0, 3): 13000})

    def test_local_tasks_take_the_nics_in_turn(self):
        for nic_count, end in (1, 4001000), (2, 2001000), (3, 2001000), (4, 1001000):
            self.assertEqual(self.get_end(format_shift(4), "--tasks=8", "--network=star",
                                          f"--node=tasks=4,nics={nic_count}"), end)

    def test_cyclic_placement_sends_a_ring_through_the_nics(self):
        options = ("--tasks=16", "--network=star", "--node=tasks=4")
        self.assertEqual(self.get_end(format_shift(1), *options, "--placement=block"), 1001000)
        self.assertEqual(self.get_end(format_shift(1), *options, "--placement=cyclic"), 4001000)

    def test_random_placement_is_a_seeded_permutation(self):
        def list_links(seed):
            return self.list_used_links("tasks t such that t > 0 send a 1 byte message to task 0",
                                        "--tasks=16", "--network=star", "--placement=random",
                                        f"--seed={seed}")
        results = [list_links(seed) for seed in (1, 1, 2, 3)]
        self.assertEqual(results[0], results[1])
        self.assertEqual([len(links) for links in results], [16] * 4)
        self.assertGreater(len(set(map(frozenset, results))), 1)

    def test_placement_file_may_use_spare_nodes(self):
        self.write_file("nodes.csv", "\ufeffMy job\r\nNode;Task;Host\r\nnode7;0;a\r\n2;1;b\r\n")
        self.assertEqual(self.list_used_links(format_sends((0, 1)), "--network=star",
                                              "--tasks=2", "--placement=nodes.csv"),
                         {"node 7 -> switch", "switch -> node 2"})

    def test_nodes_change_no_time_without_links(self):
        for network in "--network=logical", "--network=loggops":
            self.assertEqual(self.get_arrivals(format_shift(1), network, "--node=tasks=2,nics=2",
                                               "--placement=cyclic"),
                             self.get_arrivals(format_shift(1), network))

    def test_invalid_placement_file_names_its_row_and_cause(self):
        for rows, expected in {
            "0,0\n1,1\n2,2\n3,9\n": ("nodes.csv, line 5", "node 9 is an unknown node"),
            "0,0\n1,1\n1,2\n3,3\n": ("row 4", "duplicate", "line 3"),
            "0,0\n1,1\n2,1\n3,3\n": ("row 4", "more tasks than --node=tasks=1"),
            "0,0\n1,1\n3,3\n": ("no row for task 2",),
            "0,0\n4,1\n": ("row 3", "unknown task"),
            "0,rack\n": ("row 2, column 2", "is not a node"),
            "0,-1\n": ("row 2, column 2", "is not a node"),
            "0,1.5\n": ("row 2, column 2", "is not a node"),
            "0,\n": ("row 2", "'node' is empty"),
            "0,1,2\n": ("row 2, column 3", "past the last column"),
        }.items():
            with self.subTest(rows):
                self.write_file("nodes.csv", "task,node\n" + rows)
                self.check_error(["--network=star,shape=4", "--placement=nodes.csv"], *expected)

    def test_invalid_options_name_the_cause(self):
        self.check_error(["--placement=cylic"], "did you mean 'cyclic'")
        self.check_error(["--placement=absent.csv"], "absent.csv")
        self.check_error(["--node=tasks=0"], "--node: tasks:")
        self.check_error(["--node=tasks=2,nics=2", "--network=star,shape=3"], "shape=4 is valid")


class Topologies(MachineTest):
    def test_three_level_route_goes_through_the_core_group_of_its_spine(self):
        self.assertEqual(self.list_used_links(format_sends((0, 11)), "--tasks=12",
                                              "--network=fattree,shape=2x2x2x3x2"),
                         {"node 0 -> leaf 0", "leaf 0 -> spine 1", "spine 1 -> core 3",
                          "core 3 -> spine 5", "spine 5 -> leaf 5", "leaf 5 -> node 11"})

    def test_core_links_limit_a_shift_between_pods(self):
        for core_count, end in (4, 1003000), (2, 2003000), (1, 4003000):
            self.assertEqual(self.get_end(format_shift(16), "--tasks=64",
                                          f"--network=fattree,shape=4x4x4x4x{core_count}"), end)

    def test_oversubscription_divides_the_bandwidth_between_leaves(self):
        for ratio in 1, 2, 4, 8:
            self.assertEqual(self.get_end(format_shift(8), "--tasks=64",
                                          f"--network=fattree,oversubscription={ratio}"),
                             ratio * MB + 2000)

    def test_rails_put_equal_nics_on_one_leaf(self):
        options = ("--tasks=32", "--node=tasks=4,nics=4", "--network=fattree,shape=4x8x4,rails=1")
        self.assertEqual(self.list_used_links(format_sends((1, 13), (18, 30)), *options),
                         {"nic 0.1 -> leaf 1", "leaf 1 -> nic 3.1",
                          "nic 4.2 -> leaf 6", "leaf 6 -> nic 7.2"})
        self.assertEqual(self.get_arrivals(format_sends((1, 17), (2, 7)), *options),
                         {(1, 17): 1002000, (2, 7): 1002000})

    def test_dragonfly_spreads_its_global_links_over_the_routers(self):
        links = self.list_used_links("all tasks alltoall a 8 byte message", "--tasks=72",
                                     "--network=dragonfly,shape=9x4x2",
                                     "--collectives=alltoall=linear")
        ends = [[name.split()[1].split(".") for name in link.split(" -> ")]
                for link in links if link.count("router") == 2]
        global_links = [(source, target) for source, target in ends if source[0] != target[0]]
        self.assertEqual(len({(source[0], target[0]) for source, target in global_links}), 72)
        self.assertEqual(sorted(source for source, _ in global_links),
                         sorted([[str(group), str(router)]
                                 for group in range(9) for router in range(4)] * 2))

    def test_graph_has_the_bandwidth_and_latency_of_each_row(self):
        self.write_file("graph.csv", DUMBBELL)
        options = ["--network=graph,file=graph.csv"]
        self.assertEqual(self.get_arrivals(format_sends((0, 2), (3, 2)), *options),
                         {(0, 2): 4007500, (3, 2): 1334166.667})
        self.assertEqual(self.list_used_links(format_sends((3, 1)), *options),
                         {"node 3 -> right", "right -> left", "left -> node 1"})

    def test_graph_of_a_fat_tree_equals_the_fat_tree(self):
        rows = [f"node{node},leaf {node // 4}" for node in range(16)]
        rows += [f"Leaf{leaf},spine {spine}" for leaf in range(4) for spine in range(2)]
        self.write_file("graph.csv", "\n".join(["from,to", *rows]))
        text = ("all tasks t asynchronously send a 70000 * (t + 1) byte message "
                "to task (7 * t + 3) mod 16" + AWAIT)
        self.assertEqual(self.get_arrivals(text, "--tasks=16", "--network=graph,file=graph.csv"),
                         self.get_arrivals(text, "--tasks=16", "--network=fattree,shape=4x4x2"))

    def test_invalid_graph_file_names_its_row_and_cause(self):
        for old, new, *expected in [
            ("250MB/s", "250", "row 6, column 3", "has no unit"),
            ("5us", "5", "row 6, column 4", "has no unit"),
            ("250MB/s", "0GB/s", "row 6, column 3", "is not a bandwidth"),
            ("left,right", "LEFT,node 1", "row 6", "duplicate", "line 3"),
            ("left,right", "left,rihgt", "row 4", "disconnected"),
            ("left,right", "left,left", "row 6", "linked to itself"),
            ("node1", "node-1", "row 3", "unknown node"),
            ("node1", "nod1", "row 5", "no row names node1"),
            ("node3", "spare", "only 3 of the 4 tasks", "no row names node3"),
            ("left,right", "left,<b>", "row 6, column 2", "is not a name"),
            ("bandwidth", "speed", "row 1, column 3", "from,to,bandwidth,latency"),
            ("from,to,bandwidth,latency\n", "", "has no header row"),
        ]:
            with self.subTest(new):
                self.write_file("graph.csv", DUMBBELL.replace(old, new))
                self.check_error(["--network=graph,file=graph.csv"], "graph.csv", *expected)


class Routing(MachineTest):
    # Static routing sends all four flows of leaf 0 through spine 0.
    COLLIDING = format_sends((0, 4), (1, 8), (2, 12), (3, 16))

    def get_collision_end(self, routing, *options):
        return self.get_end(self.COLLIDING, f"--network=fattree,shape=4x5x4,routing={routing}",
                            *options)

    def test_adaptive_routing_avoids_the_collisions_of_static_routing(self):
        self.assertEqual(self.get_collision_end("static"), 4002000)
        self.assertEqual(self.get_collision_end("adaptive"), 1002000)

    def test_ecmp_collisions_depend_on_the_seed_alone(self):
        ends = [self.get_collision_end("ecmp", f"--seed={seed}") for seed in [*range(1, 21), 1]]
        self.assertEqual(ends[0], ends[-1])
        self.assertLessEqual(set(ends), {count * MB + 2000 for count in (1, 2, 3, 4)})
        # Four hashes among four spines have a maximum of two with probability 45/64.
        self.assertIn(ends.count(2002000), range(8, 21))

    def test_adaptive_routing_avoids_a_slow_or_long_link(self):
        for change in "bandwidth=1MB/s", "latency=1s":
            self.assertEqual(self.get_end(format_sends((0, 4)), f"--link=leaf0:spine0,{change}",
                                          "--network=fattree,shape=4x2x2,routing=adaptive"),
                             1002000)

    def test_adaptive_dragonfly_takes_a_longer_route_only_for_large_messages(self):
        def get_ends(size):
            return [self.get_end(format_sends((2, 8), (3, 9), size=size), "--tasks=24",
                                 f"--network=dragonfly,shape=3x4x2,routing={routing}")
                    for routing in ("static", "adaptive")]
        self.assertEqual(get_ends(8), [1516, 1516])
        # The second flow crosses seven links, through group 2.
        self.assertEqual(get_ends(MB), [2001500, 1003500])


class Faults(MachineTest):
    TREE = ("--tasks=8", "--network=fattree,shape=4x2x2")

    def test_slow_link_limits_a_flow_that_has_it_alone(self):
        for link in "node0:leaf0", "spine0:leaf0", "leaf1:spine0", "node4:leaf1":
            self.assertEqual(self.get_end(format_sends((0, 4)), *self.TREE,
                                          f"--link={link},bandwidth=100MB/s"), 10002000)

    def test_links_change_in_both_directions_and_may_be_repeated(self):
        self.assertEqual(self.get_arrivals(format_sends((0, 4), (4, 0), (1, 5)), *self.TREE,
                                           "--link=leaf0:spine0,latency=10us",
                                           "--link=node0:leaf0,bandwidth=500MB/s"),
                         {(0, 4): 2011500, (4, 0): 2011500, (1, 5): 1002000})

    def test_routes_avoid_a_failed_link(self):
        for routing in "static", "ecmp", "adaptive":
            self.assertEqual(self.get_end(format_shift(4), "--tasks=8", "--link=leaf0:spine1,down",
                                          f"--network=fattree,shape=4x2x2,routing={routing}"),
                             4002000)
        self.assertEqual(self.get_end(format_sends((0, 1)), "--network=torus,shape=8",
                                      "--link=node0:node1,down"), MB + 7 * 500)

    def test_missing_route_is_an_error_only_if_it_is_needed(self):
        options = ["--network=star", "--link=node3:switch,down"]
        self.assertEqual(self.get_end(format_sends((0, 1)), "--tasks=4", *options), 1001000)
        self.check_error(options, "<program>:1:", "from task 2 to task 3", status=1)
        self.check_error(options, "task 3", "no route", text="all tasks synchronize", status=1)

    def test_invalid_link_names_the_cause(self):
        tree = "--network=fattree"
        self.check_error([tree, "--link=leaf9:spine0,down"], "no 'leaf9'",
                         "node0 to node3, leaf0 to leaf1, spine0 to spine1")
        self.check_error([tree, "--link=leaf0:leaf1,down"], "node0, node1, spine0, spine1")
        self.check_error([tree, "--link=leaf0:spine0"], "two ends and a change")
        self.check_error([tree, "--link=leaf0:spine0,bandwidth=0"], "must be above 0")
        self.check_error(["--network=loggops", "--link=a:b,down"], "loggops has no links")

    def test_straggler_stretches_only_its_own_computation(self):
        for network in "logical", "loggops", "star":
            run = self.simulate("all tasks compute for 100 microseconds", "",
                                f"--network={network}", "--noise=slow-task=2,slowdown=2.5")
            self.assertEqual([task["end_ns"] for task in run.truth["per_task"]],
                             [100000, 100000, 250000, 100000])
        self.check_error(["--noise=slow-task=4"], "there is no task 4")
        self.check_error(["--noise=slowdown=2"], "slowdown needs slow-task")
