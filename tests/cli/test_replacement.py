"""A rerun replaces only what ncsim wrote, keeps permissions, and survives a crash at any point."""

import fcntl
import os
import re
import shutil
import signal
import socket
import stat
import struct
import subprocess
from pathlib import Path

import harness
import patterns

DIRECTORY_BACKENDS = ("ranklog", "otf2", "simgrid")
# The files that the last release with an empty manifest wrote for 6 tasks.
LEGACY_PATHS = Path(__file__).with_name("legacy_listing.txt").read_text().split()
LOGGING_PATTERN = '--program=all tasks t log t as "Task"'
RENAME_CALLS = "?rename,?renameat,?renameat2"
SYNC_CALLS = "fsync,fdatasync,syncfs,sync"
ACL_ATTRIBUTE = "system.posix_acl_access"


class ReplacementTestCase(patterns.TestCase):
    def write_files(self, relative_paths):
        """Creates the files and returns their contents, as take_snapshot() would."""
        contents = {path: f"user data in {path}".encode() for path in relative_paths}
        for path, data in contents.items():
            (self.dir / path).parent.mkdir(parents=True, exist_ok=True)
            (self.dir / path).write_bytes(data)
        return contents

    def read_files(self):
        """Maps the visible files to their bytes, except OTF2's anchor with its random id."""
        return {path: b"" if path.endswith("/traces.otf2") else data
                for path, data in self.take_snapshot().items()
                if data is not None and not path.startswith(".")}


class Ownership(ReplacementTestCase):
    def check_rerun(self, backend, write_earlier_run):
        if backend == "otf2":
            harness.require_feature("otf2")
        arguments = (self.write_pattern(), f"--backend={backend}")
        self.run_ncsim(*arguments, "-T3")
        expected = self.read_files()
        shutil.rmtree(self.dir / f"ring.{backend}")
        write_earlier_run(arguments)
        expected |= self.write_files(
            f"ring.{backend}/{path}" for path in
            ("notes.txt", ".hidden", "traces/notes.txt", "traces/old/5.evt", "a/b/ti_trace5.txt",
             "ti_trace5.txt.orig", "ti_trace05.txt", "task5_notes.txt", "line\nbreak"))
        self.run_ncsim(*arguments, "-T3")
        self.assertEqual(self.read_files(), expected)
        self.assertEqual(self.list_names(), [f"ring.{backend}"])

    def check_current_directory(self, backend):
        self.check_rerun(backend, lambda arguments: self.run_ncsim(*arguments, "-T6"))

    def check_legacy_directory(self, backend):
        def write_legacy_run(_):
            self.write_files(path for path in LEGACY_PATHS if path.startswith(f"ring.{backend}/"))
            (self.dir / f"ring.{backend}/.ncsim").write_text("")

        self.check_rerun(backend, write_legacy_run)

    def test_user_file_named_like_an_output_is_neither_removed_nor_replaced(self):
        arguments = (self.write_pattern(), "--backend=cms,ranklog")
        self.run_ncsim(*arguments, "-T4")
        user_files = self.write_files(["ring.ranklog/ti_trace7.txt"])
        self.run_ncsim(*arguments, "-T3")
        self.assertLessEqual(user_files.items(), self.read_files().items())
        self.assert_fails(1, "ti_trace7.txt: it exists and ncsim did not write it", *arguments,
                          "-T8")

    def test_manifest_cannot_remove_files_outside_its_directory(self):
        arguments = (self.write_pattern(), "--backend=ranklog")
        self.run_ncsim(*arguments)
        user_files = self.write_files(["notes.txt"])
        with open(self.dir / "ring.ranklog/.ncsim", "ab") as manifest:
            manifest.write(b"../notes.txt\n" + bytes(self.dir / "notes.txt") + b"\n..\n\xff\0")
        self.run_ncsim(*arguments)
        self.assertLessEqual(user_files.items(), self.read_files().items())

    def test_symlink_to_output_directory_is_replaced_and_its_target_kept(self):
        arguments = (self.write_pattern(), "--backend=ranklog")
        self.run_ncsim(*arguments, "-T6", "-o", "kept")
        expected = self.take_snapshot("kept.ranklog")
        (self.dir / "ring.ranklog").symlink_to("kept.ranklog")
        self.run_ncsim(*arguments, "-T3")
        self.assertEqual(self.take_snapshot("kept.ranklog"), expected)
        self.assertEqual(len(self.list_names("ring.ranklog")), 4)

    def test_rerun_removes_only_its_own_stale_logs(self):
        self.run_ncsim(LOGGING_PATTERN, "--backend=interpret", "-T1", "-o", "ncsim-1")
        self.run_ncsim(LOGGING_PATTERN, "--backend=interpret", "-T6")
        shutil.copy(self.dir / "ncsim-0.log", self.dir / "ncsim-2024.log")
        self.write_files(["ncsim-7.log", "ncsim-.log"])
        kept = ["ncsim-.log", "ncsim-1-0.log", "ncsim-2024.log", "ncsim-7.log"]
        for options in (["--backend=stats"], ["--backend=interpret", "-o", "-"]):
            self.run_ncsim(LOGGING_PATTERN, "-T2", *options)
            self.assertEqual(len(self.list_names()), len(kept) + 6)
        self.run_ncsim(LOGGING_PATTERN, "--backend=interpret", "-T2")
        self.assertEqual(self.list_names(), sorted([*kept, "ncsim-0.log", "ncsim-1.log"]))
        self.run_ncsim('--program=task 0 outputs "no logs"', "--backend=interpret")
        self.assertEqual(self.list_names(), kept)


harness.add_tests(Ownership, {f"{backend}_rerun_keeps_user_files_and_removes_stale_files": backend
                              for backend in DIRECTORY_BACKENDS},
                  Ownership.check_current_directory)
harness.add_tests(Ownership, {f"{backend}_directory_with_empty_manifest_is_recognized": backend
                              for backend in DIRECTORY_BACKENDS},
                  Ownership.check_legacy_directory)


class Permissions(ReplacementTestCase):
    def test_rerun_keeps_modes(self):
        arguments = (self.write_pattern(), "--backend=paraver,ranklog")
        self.run_ncsim(*arguments)
        expected = {"ring.prv": 0o600, "ring.pcf": 0o666, "ring.row": 0o200, "ring.ranklog": 0o700,
                    "ring.ranklog/ti_trace1.txt": 0o440}
        for path, mode in expected.items():
            (self.dir / path).chmod(mode)
        self.run_ncsim(*arguments, "-T5", umask=0o022)
        self.assertEqual({path: stat.S_IMODE((self.dir / path).stat().st_mode)
                          for path in expected}, expected)

    def test_rerun_keeps_owner_and_group(self):
        if os.getuid() != 0:
            self.skipTest("needs root")
        self.run_ncsim(self.write_pattern())
        os.chown(self.dir / "ring.prv", 1234, 5678)
        self.run_ncsim(self.write_pattern())
        status = (self.dir / "ring.prv").stat()
        self.assertEqual((status.st_uid, status.st_gid), (1234, 5678))

    def test_read_only_subdirectory_fails_the_run_and_changes_nothing(self):
        harness.require_feature("otf2")
        self.dir.chmod(0o777)
        options = {"executable": shutil.copy(harness.NCSIM, self.dir),
                   **({"user": 65534} if os.getuid() == 0 else {})}  # root may write anywhere
        arguments = (self.write_pattern(), "--backend=paraver,otf2")
        self.run_ncsim(*arguments, **options)
        (self.dir / "ring.otf2/traces").chmod(0o555)
        self.assert_fails(1, "Permission denied", *arguments, "--reps=4", **options)

    def test_rerun_keeps_access_control_list(self):
        # Version 2, then (tag, permissions, id): owner, user 1234, group, mask, others.
        entries = ((1, 6, -1), (2, 4, 1234), (4, 0, -1), (16, 4, -1), (32, 0, -1))
        acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
        self.run_ncsim(self.write_pattern())
        try:
            os.setxattr(self.dir / "ring.prv", ACL_ATTRIBUTE, acl)
        except OSError:
            self.skipTest("needs a file system with ACLs")
        self.run_ncsim(self.write_pattern())
        self.assertEqual(os.getxattr(self.dir / "ring.prv", ACL_ATTRIBUTE), acl)


class CrashSafety(ReplacementTestCase):
    def setUp(self):
        self.arguments = (self.write_pattern(), "--backend=paraver,ranklog")

    def list_synced_names(self, *arguments):
        _, calls = self.trace_ncsim(["-e", f"trace={SYNC_CALLS}"], *arguments)
        return [Path(path).name
                for path in re.findall(r"sync\w*\((?:\d+<(.*)>)?", "\n".join(calls))]

    def test_new_outputs_are_not_synced(self):
        self.assertEqual(self.list_synced_names(*self.arguments), [])
        self.assertEqual(self.list_synced_names(self.arguments[0], "--backend=cms,paraver"),
                         ["ring.prv", "ring.pcf", "ring.row", self.dir.name])

    def test_each_file_is_synced_then_renamed_over_the_old_one(self):
        self.run_ncsim(*self.arguments, "-T5")
        outputs = self.read_files().keys() - {self.arguments[0]}
        _, calls = self.trace_ncsim(["-e", f"trace={SYNC_CALLS},{RENAME_CALLS},?unlink,unlinkat"],
                                    *self.arguments, "-T5")
        synced, replaced = set(), set()
        for call in calls:
            paths = [os.path.normpath(path) for path in re.findall(r'"(.*?)"', call)]
            if match := re.search(r"fsync\(\d+<(.*)>\) += 0", call):
                synced.add(os.path.relpath(match[1], self.dir.resolve()))
            elif " rename" in call:
                self.assertIn(paths[0], synced, call)
                replaced.add(paths[1])
            elif paths:
                self.assertNotIn(paths[0], {path for path in outputs if "/" in path}, call)
        self.assertEqual(replaced, outputs)

    def test_many_files_are_flushed_by_one_call_before_the_first_rename(self):
        self.run_ncsim(*self.arguments, "-T200")
        _, calls = self.trace_ncsim(["-e", f"trace={SYNC_CALLS},{RENAME_CALLS}"], *self.arguments,
                                    "-T200")
        names = re.findall(r"^\d+ +(\w+)\(", "\n".join(calls), re.MULTILINE)
        self.assertEqual(names[0], "syncfs")
        self.assertLess(sum("sync" in name for name in names), 10)

    def check_each_rename(self, injection, check_result):
        """Replaces a 5-task run by a 4-task run, with `injection` at each rename in turn."""
        self.write_files(["notes.txt"])
        self.run_ncsim(*self.arguments, "-T4")
        (self.dir / "notes.txt").rename(self.dir / "ring.ranklog/notes.txt")
        new_files = self.read_files()
        # 3 Paraver files, 4 ranks, the manifest and the stale rank.
        for call_number in range(1, 10):
            self.run_ncsim(*self.arguments, "-T5")
            old_files = self.read_files()
            result, _ = self.trace_ncsim(
                ["-e", f"inject={RENAME_CALLS}:{injection}:when={call_number}"],
                *self.arguments, "-T4", status=None)
            check_result(result, old_files, new_files)
            self.run_ncsim(*self.arguments, "-T4")
            self.assertEqual(self.read_files(), new_files)
            self.assertEqual([name for name in self.list_names() if name[0] == "."], [])

    def test_kill_at_any_rename_leaves_each_file_old_or_new(self):
        def check_result(result, old_files, new_files):
            self.assertEqual(result.returncode, -signal.SIGKILL)
            files = self.read_files()
            for path, old_data in old_files.items():
                self.assertIn(files.get(path), (old_data, new_files.get(path)), path)

        self.check_each_rename("signal=KILL", check_result)

    def test_failed_rename_rolls_back_the_earlier_ones(self):
        def check_result(result, old_files, _):
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, "cannot .* ring.*: Input/output error")
            self.assertEqual(self.read_files(), old_files)

        self.check_each_rename("error=EIO", check_result)

    def test_failed_fsync_keeps_the_old_files(self):
        self.run_ncsim(*self.arguments, "-T5")
        expected = self.take_snapshot()
        result, _ = self.trace_ncsim(["-e", "inject=fsync:error=ENOSPC"], *self.arguments, status=1)
        self.assertIn("cannot write ring.prv: No space left", result.stderr)
        self.assertEqual(self.take_snapshot(), expected)

    def test_replaces_outputs_on_a_file_system_without_hard_links(self):
        self.run_ncsim(*self.arguments)
        expected = self.take_snapshot()
        self.run_ncsim(*self.arguments, "-T6")
        self.trace_ncsim(["-e", "inject=?link,linkat:error=EPERM"], *self.arguments)
        self.assertEqual(self.take_snapshot(), expected)


class Locking(ReplacementTestCase):
    PREFIX = f".ncsim-{socket.gethostname()}-"

    def lock_directory(self, path):
        descriptor = os.open(path, os.O_RDONLY)
        self.addCleanup(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        return descriptor

    def test_finishes_while_the_caller_locks_the_output_directory(self):
        self.lock_directory(self.dir)
        self.run_ncsim(self.write_pattern(), "--backend=cms", timeout=30)
        self.assertEqual(self.list_names(), ["ring.cmslog"])

    def test_reports_waiting_for_another_commit(self):
        name = self.write_pattern()
        _, calls = self.trace_ncsim(["-e", "trace=?mkdir,mkdirat"], name, "--backend=cms")
        lock_path = self.dir / re.search(r'"(.*-lock\..*?)"', "\n".join(calls))[1]
        lock_path.mkdir()
        descriptor = self.lock_directory(lock_path)
        with subprocess.Popen([harness.NCSIM, name, "--backend=events"], cwd=self.dir,
                              stderr=subprocess.PIPE, text=True) as process:
            message, names = process.stderr.readline(), self.list_names()
            fcntl.flock(descriptor, fcntl.LOCK_UN)
            process.communicate()
        self.assertRegex(message, "waiting for another ncsim process .* ring")
        self.assertNotIn("ring.csv", names)
        self.assertEqual(self.list_names(), ["ring.cmslog", "ring.csv"])

    def test_removes_orphaned_directories_of_this_host_only(self):
        kept = [f"{self.PREFIX}1-0", f"{self.PREFIX}notes"]
        self.write_files(f"{name}/ring.prv" for name in [*kept, f"{self.PREFIX}1"])
        self.run_ncsim(self.write_pattern(), "--backend=cms")
        self.assertEqual(self.list_names(), [*kept, "ring.cmslog"])

    def test_file_system_without_flock_keeps_only_directories_of_live_processes(self):
        with subprocess.Popen(["true"]) as terminated:
            pass
        live_name = f"{self.PREFIX}{os.getpid()}.abcdef"
        for error in ("ENOSYS", "ENOLCK", "EOPNOTSUPP"):
            self.write_files(f"{name}/ring.prv"
                             for name in (live_name, f"{self.PREFIX}{terminated.pid}.abcdef"))
            self.trace_ncsim(["-e", f"inject=flock:error={error}"], self.write_pattern(),
                             "--backend=cms")
            self.assertEqual(self.list_names(), [live_name, "ring.cmslog"])
