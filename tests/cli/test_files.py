"""Where outputs go, and what they may replace."""

import os
import resource
import stat
import subprocess

import harness
import patterns
from patterns import ONE_MESSAGE


class OutputNames(patterns.TestCase):
    def test_output_option_selects_stem_and_back_end(self):
        name = self.write_pattern()
        for index, (options, expected) in enumerate((
                ([], ["ring.pcf", "ring.prv", "ring.row"]),
                (["-o", "a.prv"], ["a.pcf", "a.prv", "a.row"]),
                (["-o", "a.json"], ["a.json"]),
                (["-o", "a.truth.json"], ["a.truth.json"]),
                (["-o", "a.ranklog"], ["a.ranklog"]),
                (["-o", "a.1", "--backend=cms"], ["a.1.cmslog"]),
                (["-o", "a.csv", "--backend=truth,events,truth"], ["a.csv", "a.truth.json"]),
                (["-o", "./", "--backend=cms"], ["ring.cmslog"]),
                (["-o", "é a.csv"], ["é a.csv"]),
                (["--backend=stats"], []))):
            (self.dir / str(index)).mkdir()
            self.run_ncsim(f"../{name}", *options, cwd=self.dir / str(index))
            self.assertEqual(self.list_names(str(index)), expected, options)

    def test_standard_output_gets_only_the_main_file(self):
        piped = self.run_ncsim(self.write_pattern(), "-o", "-").stdout
        self.assertEqual(self.list_names(), [])
        self.run_ncsim(self.write_pattern())
        self.assertEqual(piped, (self.dir / "ring.prv").read_text())

    def test_named_pipe_is_written_and_not_replaced(self):
        os.mkfifo(self.dir / "pipe.csv")
        with subprocess.Popen(["cat", "pipe.csv"], cwd=self.dir, stdout=subprocess.PIPE) as cat:
            self.run_ncsim(self.write_pattern(), "-o", "pipe.csv")
            self.assertTrue(cat.stdout.read().startswith(b"task,"))
        self.assertTrue((self.dir / "pipe.csv").is_fifo())

    def test_permissions_follow_the_umask(self):
        self.run_ncsim(self.write_pattern(), "--backend=cms,ranklog", umask=0o027)
        modes = [stat.S_IMODE((self.dir / name).stat().st_mode) for name in self.list_names()]
        self.assertEqual(modes, [0o640, 0o750])


class Replacement(patterns.TestCase):
    def test_rerun_removes_stale_rank_files(self):
        for tasks in (6, 3):
            self.run_ncsim(self.write_pattern(), "--backend=ranklog", "-T", tasks)
        self.assertEqual(self.list_names("ring.ranklog"),
                         [".ncsim", "ti_trace0.txt", "ti_trace1.txt", "ti_trace2.txt"])
        self.assertEqual(self.list_names(), ["ring.ranklog"])

    def test_symlinks_in_output_directory_are_not_followed(self):
        self.run_ncsim(self.write_pattern(), "--backend=ranklog")
        (self.dir / "mine").mkdir()
        (self.dir / "mine/notes").write_text("keep")
        (self.dir / "ring.ranklog/link").symlink_to(self.dir / "mine")
        self.run_ncsim(self.write_pattern(), "--backend=ranklog")
        self.assertEqual(self.list_names("mine"), ["notes"])

    def test_rejects_replacing_foreign_directory(self):
        (self.dir / "ring.ranklog").mkdir()
        (self.dir / "ring.ranklog/ti_trace0.txt").write_text("from a real run")
        self.assert_fails(1, "not a directory that ncsim wrote", self.write_pattern(),
                          "--backend=paraver,ranklog")

    def test_rejects_replacing_directory_with_file(self):
        (self.dir / "ring.row").mkdir()
        self.assert_fails(1, "not a regular file", self.write_pattern())

    def test_rejects_overwriting_pattern(self):
        name = self.write_pattern(ONE_MESSAGE, "run.prv")
        (self.dir / "link.ncptl").symlink_to(name)
        self.assert_fails(1, "input", name)
        self.assert_fails(1, "input", "link.ncptl", "-o", self.dir / "run")
        with open(self.dir / name) as pattern:
            self.assert_fails(1, "input", "-", "-o", "run", stdin=pattern)

    def test_pattern_inside_output_directory_is_kept(self):
        self.run_ncsim(self.write_pattern(), "--backend=ranklog")
        inner = self.write_pattern(name="ring.ranklog/ring.ncptl")
        self.run_ncsim(inner, "--backend=ranklog")
        self.assertEqual((self.dir / inner).read_text(), patterns.RING)

    def test_rejects_overwriting_pattern_inside_output_directory(self):
        self.run_ncsim(self.write_pattern(), "--backend=ranklog")
        inner = self.write_pattern(name="ring.ranklog/ti_trace0.txt")
        self.assert_fails(1, "input", inner, "--backend=ranklog", "-o", "ring")

    def test_rejects_overwriting_data_file(self):
        (self.dir / "sizes.csv").write_text("64\n")
        text = 'task 0 sends a static_file_data("sizes.csv") byte message to task 1'
        self.assert_fails(1, "input", self.write_pattern(text, "sizes.ncptl"), "--backend=events")

    def test_writes_more_files_than_descriptor_limit(self):
        self.run_ncsim('--program=all tasks log 1 as "one"',
                       "--backend=ranklog,interpret", "-T1000",
                       preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20)))
        self.assertEqual((len(self.list_names()), len(self.list_names("ncsim.ranklog"))),
                         (1001, 1001))

    def test_concurrent_runs_do_not_mix_files(self):
        arguments = [self.write_pattern(), "--backend=paraver,ranklog,truth", "--quiet",
                     "--reps=200"]
        task_counts = range(3, 9)
        sequential_snapshots = []
        for tasks in task_counts:
            self.run_ncsim(*arguments, "-T", tasks)
            sequential_snapshots.append(self.take_snapshot())
        for _ in range(5):
            runs = [subprocess.Popen([harness.NCSIM, *arguments, f"-T{tasks}"], cwd=self.dir)
                    for tasks in task_counts]
            self.assertEqual({run.wait() for run in runs}, {0})
            self.assertTrue(self.take_snapshot() in sequential_snapshots, self.list_names())
