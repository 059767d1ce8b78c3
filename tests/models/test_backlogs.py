"""Senders that run ahead of their receivers take bounded memory, and keep exact times."""

import json
import resource

import harness
import timing

STREAM = "task 0 sends a 8 byte message to task 1"
INCAST = "tasks t such that t > 0 send a 8 byte message to task 0"
UNRECEIVED = "task 0 sends a 8 byte message to unsuspecting task 1"
PATTERNS = {
    "stream": STREAM,
    "incast": INCAST,
    "multicast": "task 0 multicasts a 8 byte message to all other tasks",
    "reduce": "all tasks reduce a doubleword to task 0",
    "slow_receiver": f"{STREAM} then task 1 computes for 10 microseconds",
}
# LogGOPS' defaults: the processor time to send, and to handle, a message of 8 bytes.
SEND_TIME, ARRIVAL_TIME, LATENCY = 1500, 1500 + 7 * 6, 2500


def repeat(count, text):
    return f"for {count} repetitions {{ {text} }}"


class Memory(harness.TestCase):
    # Half a million unpacked messages exceed it.
    ADDRESS_SPACE_LIMIT = 48 << 20

    def simulate_with_limit(self, text, network, status=0):
        if harness.is_sanitized():
            self.skipTest("needs a build without sanitizers")
        case = harness.Case("run", ("--tasks=3", f"--network={network}", "--threads=1"), text=text,
                            status=status)
        return case.simulate(self.dir, "", preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_AS, (self.ADDRESS_SPACE_LIMIT,) * 2))

    def check_pattern(self, text):
        # With this G, an arrival takes over five times as long as a send.
        for network in ("star", "loggops,G=1000"):
            with self.subTest(network):
                self.assertTrue(self.simulate_with_limit(repeat(500_000, text), network)
                                .truth["clean"])

    def test_unreceived_messages_are_counted_by_line_within_memory_limit(self):
        text = repeat(500_000, f"{UNRECEIVED} then\n{UNRECEIVED}")
        for network in ("logical", "loggops", "star"):
            with self.subTest(network):
                run = self.simulate_with_limit(text, network, harness.DEADLOCK)
                self.assertEqual((run.truth["unmatched"], run.truth["messages"]), (1_000_000, 0))
                self.assertIn("and 499,996 more at line 1\n  ... and 499,996 more at line 2",
                              run.stderr)


harness.add_tests(Memory, {f"{name}_runs_within_memory_limit": text
                           for name, text in PATTERNS.items()}, Memory.check_pattern)


class Times(timing.TimingCase):
    COUNT = 20_000  # enough for packing to begin

    def test_loggops_incast_backlog_keeps_arrival_order_and_times(self):
        run = self.simulate(repeat(self.COUNT, INCAST), "paraver", "--tasks=3", "--network=loggops")
        records = [line.split(":") for line in run.file(".prv").read_text().splitlines()
                   if line.startswith("3:")]
        self.assertEqual(
            [(int(fields[3]), int(fields[6]), int(fields[12])) for fields in records],
            [(2 + index % 2, SEND_TIME * (index // 2 + 1), LATENCY + ARRIVAL_TIME * (index + 1))
             for index in range(2 * self.COUNT)])

    def test_rendezvous_message_keeps_its_position_in_loggops_backlog(self):
        text = (f"{repeat(self.COUNT, INCAST)} then task 2 sends a 9 byte message to task 0 then "
                f"task 2 sends {self.COUNT} 8 byte messages to task 0")
        end_times = self.simulate_end_times(text, 3, "loggops,S=8,G=0")
        rendezvous_end = SEND_TIME + LATENCY + 2 * self.COUNT * SEND_TIME
        self.assertEqual(end_times[1:], [self.COUNT * SEND_TIME,
                                         rendezvous_end + self.COUNT * SEND_TIME])

    def test_slow_receiver_gets_each_unexpected_message_with_its_own_times(self):
        run = self.simulate(repeat(3 * self.COUNT, PATTERNS["slow_receiver"]), "paraver,analysis",
                            "--tasks=2", "--network=star")
        records = [line.split(":") for line in run.file(".prv").read_text().splitlines()
                   if line.startswith("3:")]
        self.assertEqual([(int(fields[11]), int(fields[12])) for fields in records[1:]],
                         [(1008 + 10_000 * index, 1008 + 8 * index)
                          for index in range(1, 3 * self.COUNT)])
        analysis = json.loads(run.file(".analysis.json").read_text())
        self.assertEqual(analysis["critical_path"]["ns"]["computation"], 30_000 * self.COUNT)

    def test_unusable_temporary_directory_fails_run_with_irregular_backlog(self):
        self.assertIn("nowhere", self.run_ncsim(
            f"--program={repeat('1M', INCAST)}", "--tasks=4", "--network=loggops",
            "--backend=truth", env={"TMPDIR": str(self.dir / "nowhere")}, status=1).stderr)
