"""Each injected fault has the kind and location that truth lists, and nothing else changes."""

import collections
import dataclasses
import gzip
import json
import re

import harness
import patterns

KINDS = ("truncate", "unsorted", "unclosed", "unmatched", "skew", "backward", "missing-task",
         "undefined", "control-chars")
UNSUPPORTED_KINDS = {"paraver": (), "chrome": (), "cms": ("unmatched",), "kineto": ("unsorted",),
                     "ranklog": ("unsorted", "skew", "backward")}
FILE_PER_TASK = ("ranklog", "kineto")
TASK_COUNT = 5
REGIONS_AND_COLLECTIVES = """for 3 repetitions region "étape: 1" {
  all tasks s asynchronously alltoall a 8*s+d byte message to all tasks d then
  all tasks t asynchronously send a 64 byte message to task (t + 1) mod num_tasks then
  all tasks await completion then
  all tasks s gather a s byte message to task 1 then
  all tasks reduce-scatter 7 halfwords
}"""


@dataclasses.dataclass
class Record:
    """A trace line, parsed independently of ncsim's own tables."""

    task: int = None
    times: tuple = ()  # (task, time) pairs, the record's own first
    other_fields: object = None  # without the times
    closes: bool = False
    message_end: bool = False
    thread: object = None  # for formats whose times are ordered only within a thread


class TraceFile:
    def __init__(self, name, lines):
        self.name = name
        self.tasks_by_pid = {int(match[1]): int(match[2]) for line in lines if (match := re.match(
            r'{"name":"process_name","pid":(\d+).*"task (\d+)"', line))}


def parse_paraver(_, line):
    fields = line.split(":")
    if fields[0] not in ("1", "2", "3"):
        return Record(other_fields=line)
    owners = {"1": {5: 3, 6: 3}, "2": {5: 3}, "3": {5: 3, 6: 3, 11: 9, 12: 9}}[fields[0]]
    return Record(int(fields[3]) - 1, tuple((int(fields[task_index]) - 1, int(fields[index]))
                                            for index, task_index in owners.items()),
                  [field for index, field in enumerate(fields) if index not in owners],
                  closes=fields[0] == "1", message_end=fields[0] == "3")


def parse_ranklog(file, line):
    return Record(int(re.search(r"(\d+)\.txt", file.name)[1]), other_fields=line,
                  closes=line.endswith("end."),
                  message_end=bool(re.match(r"\d+ ([ISBR]?send|I?recv|Sendrecv...) ", line)))


def parse_cms(_, line):
    if line.startswith("#"):
        return Record(other_fields=line)
    *other_fields, time = line.split()
    task = int(other_fields[2]) if abs(int(other_fields[1])) in (0, 1, 4, 10) else None
    return Record(task, ((task, int(time)),), other_fields, closes=line[0].islower())


def parse_chrome(file, line):
    if '"ph"' not in line:
        return Record(other_fields=line)
    event = json.loads(line.rstrip(","), strict=False)
    task = file.tasks_by_pid.get(event["pid"])
    times = ((task, event.pop("ts")),) if "ts" in event else ()
    return Record(task, times, event, closes=event["ph"] == "E", message_end=event["ph"] in "sf",
                  thread=event["tid"] if event["ph"] in "BEXI" else "none")


def parse_kineto(file, line):
    task = int(re.search(r"rank-(\d+)", file.name)[1])
    if '"ph"' not in line:
        return Record(task, other_fields=line)
    event = json.loads(line.rstrip(","), strict=False)
    return Record(task, ((task, event.pop("ts")),), event, closes=event.get("cat") == "cpu_op",
                  message_end=event["name"] == "cudaLaunchKernel", thread=event.get("cat"))


PARSERS = {"paraver": parse_paraver, "ranklog": parse_ranklog, "cms": parse_cms,
           "chrome": parse_chrome, "kineto": parse_kineto}


def list_changed_fields(old, new):
    pairs = zip(re.split("[ :,]", old), re.split("[ :,]", new), strict=True)
    return [after for before, after in pairs if before != after]


def count_early_messages(backend, lines):
    """Counts the messages that are received before they are sent."""
    file = TraceFile("", lines)
    records = [PARSERS[backend](file, line) for line in lines]
    ends = [record for record in records if record.message_end]
    if backend == "paraver":
        return sum(record.times[3][1] < record.times[1][1] for record in ends)
    times = {(record.other_fields["id"], record.other_fields["ph"]): record.times[0][1]
             for record in ends}
    return sum(time < times[id, "s"] for (id, _), time in times.items())


class Damage(patterns.TestCase):
    pattern = patterns.RING

    def write_trace(self, backend, *options):
        """Returns the lines of each file, and truth."""
        directory = harness.make_temp_directory(self.addCleanup)
        self.run_ncsim(self.write_pattern(self.pattern), f"--backend=truth,{backend}",
                       f"--tasks={TASK_COUNT}", "-O2", "-o", directory / "ring", *options)
        files = {name: (gzip.decompress(data) if name.endswith(".gz") else data).decode()
                 for name, data in self.take_snapshot(directory).items()
                 if data and not name.endswith("/.ncsim")}
        truth = json.loads(files.pop("ring.truth.json"))
        return {name: text.split("\n") for name, text in files.items()}, truth

    def check_damage(self, backend, counts, *options):
        self.backend = backend
        option = "--damage=" + ",".join(f"{kind}:{count}" for kind, count in counts.items())
        clean, clean_truth = self.write_trace(backend, *options)
        damaged, truth = self.write_trace(backend, option, *options)
        faults = truth["damage"]
        self.assertEqual({**truth, "damage": []}, clean_truth)
        self.assertEqual(collections.Counter(fault["kind"] for fault in faults), counts)
        self.missing, self.skewed = ({fault["task"] for fault in faults
                                      if fault["kind"] == kind}
                                     for kind in ("missing-task", "skew"))
        self.assertLessEqual(damaged.keys(), clean.keys())
        for file in clean:
            self.file = TraceFile(file, clean[file])
            self.compare_lines(clean[file], damaged.get(file, [""]),
                               [fault for fault in faults if fault["file"] == file])
        return damaged

    def parse_line(self, line):
        return PARSERS[self.backend](self.file, line) if line else Record()

    def compare_lines(self, old, new, faults):
        """Asserts that the lines `old` and `new` differ only at the lines listed in `faults`."""
        old, faults = collections.deque(old), collections.deque(faults)
        self.unreported = {fault["task"]: fault for fault in faults
                           if fault["kind"] in ("missing-task", "skew")}
        faults = collections.deque(fault for fault in faults
                                   if fault not in self.unreported.values())
        index = 0
        while old:
            line = old.popleft()
            if self.parse_line(line).task in self.missing:
                self.check_first_change(self.parse_line(line).task, index)
            elif faults and faults[0]["line"] == index + 1:
                verify = getattr(self, "verify_" + faults.popleft()["kind"].replace("-", "_"))
                index += verify(line, old, new, index)
            else:
                self.assert_same_record(line, new[index], index)
                index += 1
        self.assertEqual((index, list(faults), self.unreported), (len(new), [], {}))

    def check_first_change(self, task, index):
        if task in self.unreported:
            self.assertEqual(self.unreported.pop(task)["line"], index + 1)

    def assert_same_record(self, old, new, index):
        """Asserts equality, except for skewed timestamps and a last record's comma."""
        before, after = self.parse_line(old), self.parse_line(new)
        if not any(task in self.skewed for task, _ in before.times):
            self.assertIn(new, (old, old.rstrip(",") if self.missing else old))
            return
        self.assertEqual(before.other_fields, after.other_fields)
        for (task, original), (_, actual) in zip(before.times, after.times):
            if task in self.skewed:
                self.check_first_change(task, index)
            self.assertEqual((actual > original, actual == original),
                             (task in self.skewed, task not in self.skewed))

    # Each takes an undamaged line, the lines after it, the damaged lines and the fault's index.
    # It returns the number of damaged lines that it has verified.

    def verify_truncate(self, line, old, new, index):
        self.assertEqual(index, len(new) - 1)
        self.assertTrue(0 < len(new[index]) < len(line))
        self.assertTrue(self.skewed or line.startswith(new[index]))
        old.clear()
        return 1

    def verify_unsorted(self, line, old, new, index):
        self.assert_same_record(old.popleft(), new[index], index)
        self.assert_same_record(line, new[index + 1], index)
        first, second = map(self.parse_line, new[index:index + 2])
        self.assertEqual(first.thread, second.thread)
        self.assertGreater(first.times[0][1], second.times[0][1])
        return 2

    def verify_missing_end(self, line, damaged, zeroed_count):
        if self.backend != "paraver":
            return 0
        self.assertEqual(self.parse_line(line).other_fields, self.parse_line(damaged).other_fields)
        self.assertEqual([time for _, time in self.parse_line(damaged).times[-zeroed_count:]],
                         [0] * zeroed_count)
        self.assertTrue(self.skewed or list_changed_fields(line, damaged) == ["0"] * zeroed_count)
        return 1

    def verify_unclosed(self, line, _, new, index):
        self.assertTrue(self.parse_line(line).closes, line)
        if self.backend == "kineto":
            self.assertEqual(self.parse_line(new[index]).other_fields,
                             self.parse_line(line).other_fields | {"dur": -1})
            return 1
        return self.verify_missing_end(line, new[index], 1)

    def verify_unmatched(self, line, _, new, index):
        self.assertTrue(self.parse_line(line).message_end, line)
        return self.verify_missing_end(line, new[index], 2)

    def verify_backward(self, line, _, new, index):
        record = self.parse_line(new[index])
        self.assertEqual(record.other_fields, self.parse_line(line).other_fields)
        self.assertTrue(self.skewed or len(list_changed_fields(line, new[index])) == 1)
        previous = next(earlier for earlier in map(self.parse_line, reversed(new[:index]))
                        if (earlier.task, earlier.thread) == (record.task, record.thread))
        self.assertLess(record.times[0][1], previous.times[0][1])
        return 1

    def verify_undefined(self, line, _, new, index):
        words = list_changed_fields(line, new[index])
        self.assertIn({"paraver": "999", "ranklog": "no_such_comm"}.get(self.backend, "999999999"),
                      words)
        self.assertTrue(self.skewed or len(words) == 1 or words == ["no_such_comm", "-1"])
        return 1

    def verify_control_chars(self, line, _, new, index):
        repaired, count = re.subn("(?<=[A-Za-z])[\x00-\x08\x1b]", "", new[index])
        self.assertEqual(count, 1)
        self.assert_same_record(line, repaired, index)
        return 1

    def check_one_kind(self, pair):
        backend, kind = pair
        if kind in UNSUPPORTED_KINDS[backend]:
            self.assert_fails(2, f"{backend} does not support {kind}", self.write_pattern(),
                              "--backend", backend, "--damage", kind)
            return
        max_count = 1 if kind == "truncate" and backend not in FILE_PER_TASK else TASK_COUNT
        for seed, count in enumerate((1, 1, max_count), 1):
            damaged = self.check_damage(backend, {kind: count}, f"--seed={seed}")
            if backend in ("chrome", "kineto") and kind not in ("truncate", "control-chars"):
                for lines in damaged.values():
                    json.loads("".join(lines))
            if kind == "skew" and backend in ("paraver", "chrome"):
                lines = damaged["ring.prv" if backend == "paraver" else "ring.json"]
                self.assertGreater(count_early_messages(backend, lines), 0)

    def check_all_kinds(self, backend):
        counts = {kind: 1 if kind in ("truncate", "missing-task", "skew") else 4
                  for kind in KINDS if kind not in UNSUPPORTED_KINDS[backend]}
        for seed, network in enumerate(("logical", "loggops", "star"), 1):
            self.check_damage(backend, counts, f"--seed={seed}", f"--network={network}", "--reps=6")

    def test_traces_with_regions_and_block_collectives_take_all_kinds(self):
        self.pattern = patterns.RING + REGIONS_AND_COLLECTIVES
        for backend in PARSERS:
            with self.subTest(backend):
                self.check_all_kinds(backend)

    def check_instrumented_trace(self, backend):
        self.pattern = patterns.RING + REGIONS_AND_COLLECTIVES
        counts = {kind: 1 if kind in ("truncate", "missing-task", "skew") else 3
                  for kind in KINDS if kind not in UNSUPPORTED_KINDS[backend]}
        self.check_damage(backend, counts, "--instrument=all", "--network=loggops")
        if backend in ("paraver", "chrome"):
            damaged = self.check_damage(backend, {"skew": 1}, "--instrument=all")
            lines = damaged["ring.prv" if backend == "paraver" else "ring.json"]
            self.assertGreater(count_early_messages(backend, lines), 0)

    def test_unknown_communicator_has_no_collective_id_in_an_instrumented_log(self):
        self.pattern = "all tasks reduce an integer then all tasks synchronize"
        damaged = self.check_damage("ranklog", {"undefined": 2 * TASK_COUNT}, "--instrument=all")
        self.assertRegex("\n".join(damaged["ring.ranklog/ti_trace0.txt"]),
                         "allReduce .* no_such_comm -1\n.*barrier on comm no_such_comm\n")

    def test_missing_task_has_no_compressed_file(self):
        harness.require_feature("gzip")
        self.run_ncsim(self.write_pattern(), f"-T{TASK_COUNT}", "--damage=missing-task:2",
                       "--output=ring.kineto.gz")
        self.assertEqual(len(list(self.dir.glob("ring.kineto/*.json.gz"))), TASK_COUNT - 2)

    def test_faults_span_buffers_in_compressed_output(self):
        harness.require_feature("gzip")
        self.check_damage("paraver", {"unsorted": 500, "unmatched": 500, "truncate": 1},
                          "--reps=600", "--compress=gzip")

    def test_faults_depend_only_on_the_seed(self):
        first, again, other = (self.write_trace("cms", "--damage=unclosed:3", *options)
                               for options in (["--threads=1"], ["--threads=4"], ["--seed=2"]))
        self.assertEqual(first, again)
        self.assertNotEqual(first[0], other[0])

    def test_piped_output_has_the_same_faults(self):
        files, _ = self.write_trace("paraver", "--damage=backward:2")
        piped = self.run_ncsim("ring.ncptl", f"-T{TASK_COUNT}", "-O2", "--damage=backward:2",
                               "-o-").stdout
        self.assertEqual(piped.split("\n"), files["ring.prv"])

    def test_every_supported_back_end_is_damaged(self):
        _, truth = self.write_trace("paraver,events,chrome", "--damage=unmatched")
        self.assertEqual([fault["file"] for fault in truth["damage"]], ["ring.prv", "ring.json"])

    def test_rejects_count_above_candidate_count(self):
        self.assert_fails(2, "truncate must be at most 1 for this run's paraver output, not 2",
                          self.write_pattern(), "--damage=truncate:2")
        self.assert_fails(2, "must be at most 0", "--program=all tasks synchronize",
                          "--damage=unmatched")


harness.add_tests(Damage, {f"{backend}_{kind}": (backend, kind)
                           for backend in PARSERS for kind in KINDS}, Damage.check_one_kind)
harness.add_tests(Damage, {f"{backend}_all_kinds": backend for backend in PARSERS},
                  Damage.check_all_kinds)
harness.add_tests(Damage, {f"{backend}_instrumented": backend for backend in PARSERS},
                  Damage.check_instrumented_trace)
