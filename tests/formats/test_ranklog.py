"""Rank logs, read by parser.py."""

import ast
import collections
import re
import shutil
import statistics

import harness
import mpi_patterns
import operations
import reader_fixtures

WORLD = "MPI_COMM_WORLD"
SAMPLE = """Task 0 asynchronously sends a 1 kilobyte message to task 2 then
task 2 asynchronously sends a 1 kilobyte message to task 0 then
tasks {0, 2} await completion then
tasks {0, 2} reduce 2 integers then
task 1 multicasts a 64 byte message to all other tasks.
"""
SAMPLE_LOG = """0 init 1
0 Comm split. color=0, key=0.New comm mini_comm_0_0 of size 2
Phase stmt1 start.
0 Isend 2 1024 (of 1 bytes) 6 on comm MPI_COMM_WORLD
0 Irecv 2 1024 (of 1 bytes) 6 on comm MPI_COMM_WORLD
0 waitall
0 allReduce 2 (of 4 bytes) of type 1 on comm mini_comm_0_0 0
0 bcast 64 (of 1 bytes) 1 of type 6 on comm MPI_COMM_WORLD
Phase stmt1 end.
Comm mini_comm_0_0 free.
0 finalize
"""
# Each pattern, and the prefix of its keywords.
COLLECTIVE_PATTERNS = ((mpi_patterns.BLOCKING_COLLECTIVES, ""),
                       (mpi_patterns.NONBLOCKING_COLLECTIVES, "I"))


def read_log(run, task):
    return (run.file(".ranklog") / f"ti_trace{task}.txt").read_text(encoding="utf-8")


def read_lines(run):
    return [line for task in range(run.truth["tasks"]) for line in read_log(run, task).splitlines()]


def read_rank_orders(run):
    """Returns each communicator's tasks by rank. MPI_Comm_split orders them by key."""
    splits = re.findall(r"^(\d+) Comm split. color=\d+, key=(\d+).New comm (\w+)",
                        "\n".join(read_lines(run)), re.MULTILINE)
    orders = collections.defaultdict(list, {WORLD: range(run.truth["tasks"])})
    for task, _, name in sorted(splits, key=lambda split: int(split[1])):
        orders[name].append(int(task))
    return orders


def list_possible_records(instance):
    """Returns the (call, size, root, members) that may stand for a collective with blocks."""
    kind, size, root, members, member_bytes = instance
    if len(members) == 1 and root is None:
        return [("reduce" if kind == "reduce-scatter" else "gather", size, members[0], members)]
    uniform = (kind.replace("-", ""), size, root, members)
    if kind == "alltoall":  # the events table does not have its blocks
        return [uniform, ("alltoallv", None, None, members)]
    summary = f"{min(member_bytes)}/{int(statistics.median(member_bytes))}.0/{max(member_bytes)}"
    return [(kind + "v", summary, root, members) if size is None else uniform]


class RankLogTestCase(harness.TestCase):
    def run_parser(self, run):
        """Returns each phase's sorted records, and each communicator's sorted members."""
        process = harness.run_command(harness.require_tool("python2.7"),
                                      harness.require_tool("parser.py"), run.file(".ranklog"))
        line_counts = collections.Counter(process.stdout.splitlines())
        self.assertEqual(process.stderr, "")
        self.assertLessEqual(set(line_counts), {"new id", "increasing", "commiting"})
        if run.status == 0:
            self.assertEqual(line_counts["new id"], line_counts["commiting"])

        files = {path.stem: path.read_text(encoding="utf-8").splitlines()
                 for path in (run.file(".ranklog") / "parserOutput").iterdir()}
        communicators = {}
        for line in files.pop("communicators"):
            name, entry = line.split(" ", 1)
            entry = ast.literal_eval(entry)
            self.assertEqual(len(entry["members"]), entry["size"])
            communicators[name] = tuple(sorted(map(int, entry["members"])))
        phases = {name: sorted(line[1:-1] for line in lines if line.startswith("("))
                  for name, lines in files.items()}
        shutil.rmtree(run.file(".ranklog") / "parserOutput")
        self.assertEqual(phases.pop("global"), [])
        return phases, communicators

    def check_run(self, run):
        """Compares the parser's records with truth and the events table, and returns them."""
        phases, communicators = self.run_parser(run)
        records = [record.split() for phase in phases.values() for record in phase]
        self.assertEqual(len(communicators[WORLD]), run.truth["tasks"])
        self.check_messages(run, records)
        self.check_phases(run)
        if run.status == 0:
            self.check_collectives(run, records, communicators)
        return records

    def check_messages(self, run, records):
        actual = sorted(tuple(map(int, record[:3])) for record in records if record[0].isdigit())
        self.assertEqual(actual, [message[:3] for message in operations.read_messages(run)])
        self.assertEqual(len(actual), run.truth["messages"])
        self.assertEqual(sum(size for _, _, size in actual), run.truth["bytes"])
        # parser.py ignores receives, so compare them in the raw logs.
        lines = (line.split() for line in read_lines(run) if re.search(r"recv(\(r\))? \d", line))
        self.assertEqual(actual,
                         sorted((int(fields[2]), int(fields[0]), int(fields[3]) * int(fields[5]))
                                for fields in lines))

    def check_phases(self, run):
        """A deadlocked task's log stops inside a phase; every other log has all phases."""
        deadlocked = {int(row["task"]) for row in operations.read_rows(run) if row["stuck"] == "1"}
        logs = [read_log(run, task).splitlines() for task in range(run.truth["tasks"])]
        phases = [[line for line in log if line.startswith("Phase")] for log in logs]
        longest = max(phases, key=len)
        for task, log in enumerate(logs):
            self.assertEqual(log[-1] == f"{task} finalize", task not in deadlocked)
            open_count = sum(1 if line.endswith(" start.") else -1 for line in phases[task])
            self.assertEqual(open_count > 0, task in deadlocked)
            self.assertEqual(phases[task],
                             longest[:len(phases[task])] if task in deadlocked else longest)

    def check_collectives(self, run, records, communicators):
        actual, rank_orders = collections.Counter(), read_rank_orders(run)
        for call, *fields in records:
            call, members = call.removeprefix("I"), communicators[fields[-1]]
            if not call.isdigit():
                root = rank_orders[fields[-1]][int(fields[0])] if len(fields) == 4 else None
                size = int(fields[-3]) if fields[-3].isdigit() else fields[-3]
                actual[call.lower(), None if call == "alltoAllv" else size, root, members] += 1
        for instance in operations.read_collectives(run):
            if instance.kind in mpi_patterns.BLOCK_KINDS:
                matches = [call for call in list_possible_records(instance) if actual[call] > 0]
                self.assertTrue(matches, instance)
                actual[matches[0]] -= 1
        self.assertEqual(operations.find_unmatched_collectives(run, +actual), [])
        barriers = sum(read_log(run, task).count("barrier") for task in range(run.truth["tasks"]))
        self.assertEqual(barriers, sum(len(instance.members)
                                       for instance in operations.read_collectives(run)
                                       if instance.kind == "sync"))


class Mapping(RankLogTestCase):
    def test_sample_log_has_expected_lines(self):
        run = self.simulate(SAMPLE, "ranklog", "--tasks=3")
        self.assertEqual(read_log(run, 0), SAMPLE_LOG)
        self.assertEqual(read_log(run, 1).splitlines()[1],
                         "Comm split invoked by process but with color=MPI_UNDEFINED")

    def test_records_belong_to_phase_of_their_statement(self):
        run = self.simulate("""Task 3 sends a 5 byte message to task 1.
            Task 0 computes for 1 second.
            For 2 repetitions task 3 multicasts a 9 byte message to task 2.""",
                            "ranklog", "--repeat=2")
        single_repeat = {"stmt1": [f"3 1 5 contig {WORLD}"], "stmt2": [],
                         "stmt3": 2 * ["bcast 1 9 contig mini_comm_0_0"]}
        self.assertEqual(self.run_parser(run), (
            {f"{name}_r{i}": records for name, records in single_repeat.items() for i in (1, 2)},
            {WORLD: (0, 1, 2, 3), "mini_comm_0_0": (2, 3)}))

    def test_each_reduction_kind_maps_to_expected_calls(self):
        run = self.simulate("""Tasks {0, 1} reduce 2 doublewords to tasks {2, 3}.
            Tasks {0, 4} reduce an integer to task 3.
            Task 1 reduces 3 integers.
            All tasks reduce 4 integers.""", "ranklog", "--tasks=5")
        self.assertEqual(self.run_parser(run), (
            {"stmt1": ["bcast 0 16 contig mini_comm_1_0", "reduce 2 16 contig mini_comm_0_0"],
             "stmt2": ["reduce 1 4 contig mini_comm_2_0"],
             "stmt3": ["reduce 0 12 contig mini_comm_3_0"],
             "stmt4": [f"allReduce 16 contig {WORLD}"]},
            {WORLD: (0, 1, 2, 3, 4), "mini_comm_0_0": (0, 1, 2), "mini_comm_1_0": (2, 3),
             "mini_comm_2_0": (0, 3, 4), "mini_comm_3_0": (1,)}))

    def test_large_sizes_are_factored_into_32_bit_counts_if_possible(self):
        run = self.simulate("for each n in {2**31 - 1, 8G, 3**21, 2**31 + 11} "
                            "task 0 sends a n byte message to task 1", "ranklog")
        self.assertEqual([" ".join(line.split()[3:7])
                          for line in read_log(run, 0).splitlines()[2:6]],
                         ["2147483647 (of 1 bytes)", "1073741824 (of 8 bytes)",
                          "1162261467 (of 9 bytes)", "2147483659 (of 1 bytes)"])

    def test_parser_reads_past_the_end_of_a_deadlocked_log(self):
        run = self.simulate("""Task 0 receives a message from task 1.
            Task 1 sends a 3 byte message to task 2.
            All tasks reduce an integer.
            Task 1 sends a message to task 2.""", "ranklog", "--tasks=3", status=harness.DEADLOCK)
        self.assertEqual(self.run_parser(run)[0],
                         {"stmt1": [], "stmt2": [f"1 2 3 contig {WORLD}"], "stmt3": []})

    def test_blocking_ring_never_reaches_finalize(self):
        run = self.simulate("all tasks t send a message to task (t + 1) mod num_tasks",
                            "ranklog", "--tasks=3", status=harness.DEADLOCK)
        self.assertEqual([read_log(run, task) for task in range(3)],
                         [f"{task} init 1\nPhase stmt1 start.\n" for task in range(3)])
        self.assertEqual(self.run_parser(run)[0], {"stmt1": []})

    def test_early_target_becomes_root_so_that_the_log_can_be_replayed(self):
        run = self.simulate("""Task 1 reduces an integer to tasks {0, 2}.
            Task 0 receives a message from task 2 then task 1 reduces an integer to tasks {0, 2}
            then task 2 sends a message to unsuspecting task 0.""", "ranklog")
        phases, communicators = self.run_parser(run)
        self.assertEqual(phases["stmt2"], [f"2 0 0 contig {WORLD}",
                                           "bcast 1 4 contig mini_comm_1_0",
                                           "reduce 1 4 contig mini_comm_2_0"])
        self.assertEqual((communicators["mini_comm_1_0"], communicators["mini_comm_2_0"]),
                         ((0, 2), (1, 2)))

    def test_writes_more_logs_than_open_file_limit(self):
        self.run_ncsim("--program=for each i in {0, 2, ..., num_tasks - 1} "
                       "tasks {i, i + 1} synchronize", "--tasks=2000", "--output=many.ranklog",
                       preexec_fn=operations.limit_open_files)
        self.assertEqual(len(list((self.dir / "many.ranklog").glob("*.txt"))), 2000)
        self.assertEqual((self.dir / "many.ranklog/ti_trace1999.txt").read_text().splitlines(), [
            "1999 init 1", "1999 Comm split. color=0, key=1999.New comm mini_comm_999_0 of size 2",
            "Phase stmt1 start.", "1999 barrier on comm mini_comm_999_0", "Phase stmt1 end.",
            "Comm mini_comm_999_0 free.", "1999 finalize"])


class Collectives(RankLogTestCase):
    def test_lines_follow_mini_for_both_blocking_modes(self):
        sizes = "min=1 median=10.000000 max=100 (of 1 bytes)"
        expected = [line.format(WORLD) for line in (
            "barrier on comm {}",
            "bcast 10 (of 1 bytes) 1 of type 6 on comm {}",
            "reduce 5 (of 1 bytes) 1 of type 6 on comm {}",
            "allReduce 5 (of 2 bytes) of type 3 on comm {} 3",
            "gather 10 (of 1 bytes) 1 of type 6 on comm {}",
            f"gatherv {sizes} 1 of type 6 on comm {{}}",
            "scatter 10 (of 1 bytes) 1 of type 6 on comm {}",
            f"scatterv {sizes} 1 of type 6 on comm {{}}",
            "allGather 10 (of 1 bytes) of type 6 10 (of 1 bytes) on comm {} 8",
            f"allgatherv {sizes} of type 6 on comm {{}} 9",
            "allToAll 10 (of 1 bytes) of type 6 on comm {} 10",
            "alltoAllv min=10 median=11.000000 max=12 (of 1 bytes) of type 6 on comm {} 11",
            "reduceScatter 6 (of 4 bytes) of type 1 on comm {} 12",
            "reduceScatter 7 (of 8 bytes) of type 0 on comm {} 13")]
        for text, prefix in COLLECTIVE_PATTERNS:
            run = self.simulate(text, "ranklog", mpi_patterns.TASK_OPTION)
            self.assertEqual(read_log(run, 1).splitlines()[2:2 + len(expected)],
                             [f"1 {prefix}{line}" for line in expected])

    def test_parser_prints_every_collective_but_the_barrier(self):
        for text, prefix in COLLECTIVE_PATTERNS:
            run = self.simulate(text, "ranklog", mpi_patterns.TASK_OPTION)
            records = [record.removesuffix(f" contig {WORLD}")
                       for record in self.run_parser(run)[0]["stmt1"]]
            # The parser prints the row of whichever member it reads last.
            self.assertRegex(records.pop(4), rf"^{prefix}alltoAllv (0/1.0/2|10/11.0/12|20/21.0/22)")
            self.assertEqual(records, [prefix + record for record in (
                "allGather 10", "allReduce 10", "allToAll 10", "allgatherv 1/10.0/100",
                "bcast 1 10", "gather 1 10", "gatherv 1 1/10.0/100", "reduce 1 5",
                "reduceScatter 24", "reduceScatter 56", "scatter 1 10", "scatterv 1 1/10.0/100")])

    def test_single_member_calls_take_the_rooted_form(self):
        run = self.simulate("""Task 1 allgathers a 3 byte message then
            task 1 alltoalls a 4 byte message then task 1 reduce-scatters 5 bytes""", "ranklog")
        self.assertEqual(self.run_parser(run)[0]["stmt1"],
                         [f"{call} contig mini_comm_0_0"
                          for call in ("gather 0 3", "gather 0 4", "reduce 0 5")])


class Regions(RankLogTestCase):
    def read_phases(self, text, *options):
        run = self.simulate(text, "ranklog", mpi_patterns.TASK_OPTION, *options)
        return self.run_parser(run)[0]

    def test_each_execution_of_a_region_is_a_phase(self):
        allgather = [f"allGather 10 contig {WORLD}"]
        single_repeat = {"": [], "_outer_1": [], "_inner_2": [f"0 1 5 contig {WORLD}"],
                         "_step_3": allgather, "_step_4": allgather, "_outer_5": []}
        self.assertEqual(self.read_phases(mpi_patterns.NESTED_REGIONS, "--repeat=2"),
                         {f"stmt1_r{i}{name}": records for i in (1, 2)
                          for name, records in single_repeat.items()})

    def test_region_in_a_loop_is_no_phase_unless_all_tasks_enter_it(self):
        phases = self.read_phases("""For 2 repetitions region "all" {
            all tasks synchronize then region "some" { task 0 sends a message to task 1 } }""")
        message = [f"0 1 0 contig {WORLD}"]
        self.assertEqual(phases, {"stmt1": [], "stmt1_all_1": message, "stmt1_all_2": message})

    def test_regions_in_a_loop_are_no_phases_if_their_order_depends_on_the_task(self):
        phases = self.read_phases("""For each i in {0, 1} {
            region "a" { tasks t such that t mod 2 = i compute for 1 second } then
            region "b" { tasks t such that t mod 2 <> i compute for 1 second } }""")
        self.assertEqual(phases, {"stmt1": []})

    def test_region_in_a_loop_is_no_phase_if_tasks_enter_it_in_different_repetitions(self):
        phases = self.read_phases("""For 1 repetition region "a" { task 0 synchronizes } then
            task 0 is assigned to processor 1 then task 1 is assigned to processor 0""",
                                  "--tasks=2", "--repeat=2")
        self.assertEqual(phases, {"stmt1_r1": [], "stmt1_r2": []})

    def test_names_avoid_what_the_parser_misreads(self):
        name = "../restart größe " + 300 * "x"
        phases = self.read_phases(f'region "{name}" {{ task 0 sends a message to task 1 }}')
        expected_name = f"stmt1____reStart_größe_{23 * 'x'}_1"
        self.assertEqual(phases, {"stmt1": [], expected_name: [f"0 1 0 contig {WORLD}"]})


class Corpus(RankLogTestCase):
    def test_reference_parser_agrees_with_truth(self):
        for case in (harness.list_corpus_cases() + harness.list_deadlock_cases()
                     + operations.list_split_reduction_cases()):
            with self.subTest(case.name):
                self.check_run(case.simulate(self.dir, "ranklog,events"))


class Instrumented(RankLogTestCase):
    def simulate_main_case(self, features):
        return reader_fixtures.simulate(reader_fixtures.MAIN_CASE, self.dir, "ranklog,events",
                                        features)

    def count_calls(self, run):
        """Returns the number of lines of each MPI function, by its name in lower case."""
        aliases = {"sendrecv(r)": "sendrecv", "tested": "test"}
        counts = collections.Counter()
        for line in read_lines(run):
            match = re.match(r"(?:\d+ )?(?:Comm \w+ (?=free)|Comm (?=split\.))?([\w()]+)", line)
            counts[aliases.get(match[1].lower(), match[1].lower())] += 1
        counts["send"] -= counts["sendrecv"]  # the first line of an MPI_Sendrecv
        return {name: count for name, count in counts.items() if name not in ("phase", "comm")}

    def test_reference_parser_agrees_with_truth(self):
        for case in reader_fixtures.list_cases():
            with self.subTest(case.name):
                self.check_run(reader_fixtures.simulate(case, self.dir, "ranklog,events"))

    def test_calls_and_derived_datatypes_agree_with_truth(self):
        run = self.simulate_main_case("all")
        expected = collections.Counter()
        for name, count in reader_fixtures.get_call_totals(run, "count").items():
            if name not in ("MPI_Comm_rank", "MPI_Comm_size"):  # MINI does not log them
                expected[re.sub("mpi_(comm_)?|_block|_", "", name.lower())] += count
        self.assertEqual(self.count_calls(run), expected)
        self.assertLessEqual({"ssend", "bsend", "rsend", "sendrecv", "wait", "test"}, set(expected))
        derived_lines = [line for line in read_lines(run) if "(r)" not in line
                         and re.search(r"(bytes\) 101 on|types? (6, )?101)", line)]
        self.assertEqual(len(derived_lines), run.truth["instrument"]["derived_datatype_calls"])

    def test_receive_is_logged_at_the_call_that_completes_its_request(self):
        run = self.simulate("""For 9 repetitions {
            task 0 asynchronously sends a 1 byte message to task 1 then
            task 1 asynchronously sends a 2 byte message to task 0 then
            task 0 asynchronously sends a 3 byte message to task 1 then
            all tasks await completion }""", "ranklog", "--instrument=call-variants")
        text = re.sub(r"\d (wait|waitall)\n|Tested 1.\n", lambda match: "A" if "all" in match[0]
                      else "W", read_log(run, 1).replace("Tested 0.\n", ""))
        text = re.sub(r"1 Isend.*\n", "s", re.sub(r"1 Irecv.*\n", "r", text))
        self.assertEqual(set(text.splitlines()[2].removesuffix("Phase stmt1 end.").split("s")),
                         {"", "rrA", "rWWrW"})

    def test_phase_stacks_agree_with_truth(self):
        run = self.simulate_main_case("callers,startup")
        stack, counts = [], collections.Counter()
        for line in read_lines(run):
            if line.endswith(" start."):
                stack.insert(0, re.sub(r"^stmt\d+_|_\d+$", "", line.split()[1]))
            elif line.endswith(" end."):
                stack.pop(0)
            elif len(stack) > 1:
                counts[tuple(stack)] += 1
        self.assertEqual(counts, {(*stack[:-2], stack[-2].partition("_")[0], "main"): count for
                                  stack, count in reader_fixtures.get_stack_counts(run).items()})

    def test_loops_in_different_orders_do_not_displace_regions(self):
        run = self.simulate("""For each i in {0, 1} region "a" {
            for 1 repetition tasks t such that t = i compute for 1 second then
            for 1 repetition tasks t such that t <> i compute for 1 second }""",
                            "ranklog", "--tasks=2", "--instrument=callers")
        self.assertEqual(set(self.run_parser(run)[0]),
                         {"stmt1", "stmt1_loop_L1_1", "stmt1_a_2", "stmt1_a_3"})

    def test_each_feature_breaks_a_naive_reader(self):
        def sum_standard_send_counts(lines):
            return sum(int(line.split()[3]) for line in lines if re.match(r"\d+ I?send ", line))

        def collect_roots_ignoring_keys(lines):
            return {int(line.split()[6]) for line in lines if " bcast " in line}

        def count_top_level_phases(lines):
            return len({line for line in lines if re.fullmatch(r"Phase [^_]* start.", line)})

        def count_nested_phase_names(lines):
            return len({line.split("_")[1] for line in lines if re.match("Phase .*_", line)})

        plain_run = reader_fixtures.MAIN_CASE.simulate(self.dir, "ranklog")
        for feature, read, expected in (
                ("call-variants", sum_standard_send_counts, plain_run.truth["bytes"]),
                ("local-ids", collect_roots_ignoring_keys, {1}),
                ("startup", count_top_level_phases, 3),  # takes them for the statements
                ("callers", count_nested_phase_names, 2)):  # takes them for the regions
            with self.subTest(feature):
                self.assertEqual(read(read_lines(plain_run)), expected)
                self.assertNotEqual(read(read_lines(self.simulate_main_case(feature))), expected)
