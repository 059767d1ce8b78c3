"""otf2-print finds each fault of an OTF2 archive where truth lists it, and no other change."""

import collections
import re

import harness
import patterns

# `text` has the attributes. `time` is on the global clock.
Event = collections.namedtuple("Event", "kind time text")


def setUpModule():
    harness.require_feature("otf2")


def run_otf2_print(run, *options, status=0):
    return harness.run_command(harness.require_tool("otf2-print"), *options,
                               run.file(".otf2/traces.otf2"), status=status)


def read_events(run):
    process = run_otf2_print(run)
    assert process.stderr == "", process.stderr
    return parse_events(process.stdout)


def parse_events(output):
    """Returns the events of each file, by its name in truth."""
    events = collections.defaultdict(list)
    for kind, location, time, text in re.findall(r"^([A-Z_]+) +(\d+) +(\d+) *(.*(?:\n  .*)?)$",
                                                 output, re.MULTILINE):
        events[f"ring.otf2/traces/{location}.evt"].append(Event(kind, int(time), text))
    return events


class DamageTestCase(harness.TestCase):
    options = ()
    pattern = patterns.RING

    def write_archive(self, *options):
        case = harness.Case("ring", ("--tasks=3", *self.options, *options), text=self.pattern)
        return case.simulate(harness.make_temp_directory(self.addCleanup), "otf2")

    def write_archives(self, damage):
        """Checks that only the files with a fault differ, and returns both runs and the faults."""
        clean, damaged = self.write_archive(), self.write_archive(damage)
        faults = damaged.truth["damage"]
        self.assertEqual({**damaged.truth, "damage": []}, clean.truth)
        changed = set()
        for path in clean.file(".otf2").rglob("[!.]*.*"):
            name = path.relative_to(clean.stem.parent)
            other = damaged.stem.parent / name
            if not other.exists() or other.read_bytes() != path.read_bytes():
                changed.add(str(name))
        listed = {fault["file"] for fault in faults}
        # A fault of a whole task also changes the files of its other threads.
        other_threads = {f"ring.otf2/traces/{thread << 32 | fault['task'] + thread}.evt"
                         for fault in faults if fault["kind"] in ("skew", "missing-task")
                         for thread in range(1, 4) if self.options}
        self.assertEqual(changed, listed | other_threads)
        return clean, damaged, faults

    def check_event_faults(self, counts):
        option = "--damage=" + ",".join(f"{kind}:{count}" for kind, count in counts.items())
        clean, damaged, faults = self.write_archives(option)
        self.assertEqual(collections.Counter(fault["kind"] for fault in faults), counts)
        expected, actual = read_events(clean), read_events(damaged)
        for fault in faults:
            getattr(self, "apply_" + fault["kind"])(expected[fault["file"]], actual[fault["file"]],
                                                    fault["line"] - 1)
        self.assertEqual(actual, expected)

    # Each verifies the fault at `index` of `actual`, and applies it to `expected`.

    def apply_unclosed(self, expected, _, index):
        self.assertEqual(expected.pop(index).kind, "LEAVE")

    def apply_unmatched(self, expected, _, index):
        self.assertIn(expected.pop(index).kind, ("MPI_SEND", "MPI_ISEND"))

    def apply_undefined(self, expected, actual, index):
        self.assertEqual(actual[index].kind, "ENTER")
        self.assertIn("Region: INVALID <993737531>", actual[index].text)
        expected[index] = expected[index]._replace(text=actual[index].text)

    def apply_unsorted(self, expected, _, index):
        self.assertLess(expected[index].time, expected[index + 1].time)
        expected.insert(index, expected.pop(index + 1))

    def apply_backward(self, expected, actual, index):
        self.assertLess(actual[index].time, actual[index - 1].time)
        expected[index] = expected[index]._replace(time=actual[index].time)


class Plain(DamageTestCase):
    def test_faults_in_events(self):
        self.check_event_faults(dict.fromkeys(
            ("unclosed", "unmatched", "undefined", "unsorted", "backward"), 3))

    def test_skewed_task_sends_a_message_after_it_is_received(self):
        clean, damaged, (fault,) = self.write_archives("--damage=skew")
        expected, actual = read_events(clean), read_events(damaged)
        for before, after in zip(expected[fault["file"]], actual[fault["file"]], strict=True):
            self.assertEqual(before._replace(time=0), after._replace(time=0))
            self.assertTrue(0 < after.time - before.time < 100_000)
        receiver = f"ring.otf2/traces/{(fault['task'] + 1) % 3}.evt"
        sent, received = (next(event.time for event in actual[file] if event.kind == kind)
                          for file, kind in ((fault["file"], "MPI_ISEND"), (receiver, "MPI_IRECV")))
        self.assertGreater(sent, received)

    def test_missing_task_has_no_event_file(self):
        _, damaged, (fault,) = self.write_archives("--damage=missing-task")
        self.assertEqual(fault["file"], f"ring.otf2/traces/{fault['task']}.evt")
        self.assertIn(fault["file"], run_otf2_print(damaged, status=None).stderr)

    def test_control_character_is_in_a_string(self):
        clean, damaged, (fault,) = self.write_archives("--damage=control-chars")
        before, after = (run_otf2_print(run, "-G").stdout.split("-\n")[1].split("\n")
                         for run in (clean, damaged))
        index = next(index for index, line in enumerate(after) if line != before[index])
        self.assertEqual((fault["file"], fault["line"]), ("ring.otf2/traces.def", index + 1))
        self.assertRegex(after[index], r'^STRING +\d+ +"[A-Za-z][\x01-\x1b]')
        self.assertEqual(len(after[index]), len(before[index]))

    def test_truncated_file_ends_in_an_event(self):
        clean, damaged, (fault,) = self.write_archives("--damage=truncate")
        whole, part = ((run.stem.parent / fault["file"]).read_bytes() for run in (clean, damaged))
        self.assertTrue(whole[18:].startswith(part[18:-5]))
        # libotf2 then reads uninitialized memory, so it may or may not report an error.
        location = re.search(r"(\d+)\.evt", fault["file"])[1]
        output = run_otf2_print(damaged, "--location", location, status=None).stdout
        count = fault["line"] - 1
        self.assertEqual(parse_events(output)[fault["file"]][:count],
                         read_events(clean)[fault["file"]][:count])
        self.assertLess(len(part), len(whole))


class Instrumented(Plain):
    options = ("--instrument=all",)


class Large(DamageTestCase):
    options = ("--instrument=counters",)
    pattern = "for 3000 repetitions task 0 computes for 1 millisecond"

    def test_file_of_several_chunks_stays_readable(self):
        self.check_event_faults({"undefined": 500, "backward": 500, "unclosed": 1})

    def test_file_of_several_chunks_without_a_fault_is_unchanged(self):
        clean, _, _ = self.write_archives("--damage=control-chars")
        self.assertGreater(clean.file(".otf2/traces/0.evt").stat().st_size, 256 * 1024)
