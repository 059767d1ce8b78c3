"""Compression, and determinism of the output."""

import os
import shutil
import zlib

import harness
import patterns


class Compression(patterns.TestCase):
    def run_to_stdout(self, reps, *options):
        return self.run_ncsim(self.write_pattern(), f"--reps={reps}", "-o-", *options,
                              encoding=None).stdout

    def check_round_trip(self, method, decompress):
        harness.require_feature(method)
        for reps in (0, 12000):
            compressed = {self.run_to_stdout(reps, "--compress", method, f"--threads={n}")
                          for n in (1, 2, 7)}
            self.assertEqual(len(compressed), 1)
            self.assertTrue(decompress(compressed.pop()) == self.run_to_stdout(reps))

    def test_gzip_is_one_member_for_any_thread_count(self):
        def decompress(compressed):
            member = zlib.decompressobj(wbits=16 + zlib.MAX_WBITS)
            text = member.decompress(compressed)
            self.assertEqual((member.eof, member.unused_data), (True, b""))
            return text

        self.check_round_trip("gzip", decompress)

    def test_zstd_round_trips_for_any_thread_count(self):
        zstd = harness.require_tool("zstd")
        self.check_round_trip("zstd", lambda data: harness.run_command(zstd, "-d", input=data,
                                                                       encoding=None).stdout)

    def test_default_thread_count_follows_cpu_affinity(self):
        harness.require_feature("gzip")
        cpus = sorted(os.sched_getaffinity(0))
        if len(cpus) < 2:
            self.skipTest("needs two CPUs")

        def count_threads(cpu_count, *options):
            _, calls = self.trace_ncsim(
                ["-e", "trace=exit"], self.write_pattern(), "--reps=5000", "-o", "a.prv.gz",
                *options, preexec_fn=lambda: os.sched_setaffinity(0, cpus[:cpu_count]))
            return len({call.split()[0] for call in calls})

        self.assertEqual(count_threads(1), count_threads(2, "--threads=1"))
        self.assertEqual(count_threads(2), count_threads(1, "--threads=2"))
        self.assertLess(count_threads(1), count_threads(2))

    def test_only_traces_are_compressed(self):
        harness.require_feature("gzip")
        self.run_ncsim(self.write_pattern(), "-o", "a.prv.gz", "--backend=paraver,chrome,truth")
        self.run_ncsim(self.write_pattern(), "-o", "b.truth.json.gz")
        self.assertEqual(self.list_names(), ["a.json.gz", "a.pcf", "a.prv.gz", "a.row",
                                             "a.truth.json", "b.truth.json.gz"])


class Determinism(patterns.TestCase):
    BACKENDS = ("paraver,interpret,ranklog,cms,xray,callgrind,chrome,goal,simgrid,events,truth,"
                "kineto,messages,analysis,stats,text,svg,html")
    TEXT = (f'{patterns.RING}{patterns.IRREGULAR}'
            'task 0 outputs 1 / 3 then all tasks log the mean of elapsed_usecs as "é".')

    def run_in_directory(self, directory, pattern, *options, **env):
        (self.dir / directory).mkdir()
        result = self.run_ncsim(pattern, "--network=torus", "--noise=jitter=5%", "--reps=300",
                                *options, cwd=self.dir / directory, env=env)
        return {**self.take_snapshot(directory), "standard output": result.stdout}

    def test_output_is_independent_of_locale_zone_directory_and_thread_count(self):
        name = self.write_pattern(self.TEXT)
        (self.dir / "é b").mkdir()
        shutil.copy(self.dir / name, self.dir / "é b")
        first = self.run_in_directory("a", f"../{name}", "--backend", self.BACKENDS, "--threads=1",
                                      LC_ALL="C", TZ="UTC")
        second = self.run_in_directory("é b/c", f"../{name}", "--threads=5", "--backend",
                                       self.BACKENDS, LC_ALL="de_DE.UTF-8", TZ="Asia/Kathmandu")
        self.assertEqual(first.keys(), second.keys())
        self.assertEqual([name for name in first if first[name] != second[name]], [])

    def test_output_is_independent_of_other_back_ends(self):
        name = f"../{self.write_pattern(self.TEXT)}"
        together = self.run_in_directory("all", name, "--backend", self.BACKENDS)
        for backend in self.BACKENDS.split(","):
            alone = self.run_in_directory(backend, name, "--backend", backend)
            self.assertIn(alone.pop("standard output"), together["standard output"])
            self.assertEqual([file for file in alone if alone[file] != together[file]], [])
