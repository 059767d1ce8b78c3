"""How ./dev installs missing packages, tested with a PATH that contains only mocks."""

import shutil

import harness

DEBIAN_MOCKS = {
    "dpkg-query": '[ "$3" = flex ] && printf installed',
    "apt-get": 'echo "apt-get $*" >>log',
    "sudo": 'echo sudo >>log; exec "$@"',
}


class Require(harness.TestCase):
    def run_with_mocks(self, command, programs, status=0, **env):
        (self.dir / "env").symlink_to(shutil.which("env"))
        (self.dir / "log").touch()
        for name, body in programs.items():
            (self.dir / name).write_text(f"#!/bin/sh\n{body}\n")
            (self.dir / name).chmod(0o755)
        process = harness.run_command(shutil.which("bash"), "-euc", f'source "$0"; {command}',
                                      harness.ROOT / "packaging/require.sh", cwd=self.dir,
                                      status=status,
                                      env={"PATH": str(self.dir), "NCSIM_INSTALL": "", **env})
        return process.stderr, (self.dir / "log").read_text()

    def test_installs_and_reports_only_missing_packages(self):
        stderr, log = self.run_with_mocks("require_packages flex bison",
                                          {**DEBIAN_MOCKS, "id": "echo 0"})
        self.assertEqual(stderr, "dev: installing with apt-get: bison\n")
        self.assertRegex(log, r"\Aapt-get .* update\napt-get .* install .*recommends bison\n\Z")

    def test_is_silent_when_nothing_is_missing(self):
        self.assertEqual(self.run_with_mocks("require_packages flex", DEBIAN_MOCKS), ("", ""))

    def test_uses_sudo_when_not_root(self):
        _, log = self.run_with_mocks("require_packages bison", {**DEBIAN_MOCKS, "id": "echo 1000"})
        self.assertRegex(log, r"sudo\napt-get .* install ")

    def test_lists_missing_packages_when_apt_get_fails(self):
        stderr, _ = self.run_with_mocks("require_packages bison",
                                        {**DEBIAN_MOCKS, "id": "echo 0", "apt-get": "exit 100"},
                                        status=1)
        self.assertRegex(stderr, "please install .*: bison\n")

    def test_installs_nothing_when_ncsim_install_is_no(self):
        stderr, log = self.run_with_mocks("require_packages bison", DEBIAN_MOCKS, status=1,
                                          NCSIM_INSTALL="no")
        self.assertRegex(stderr, "please install .*: bison\n")
        self.assertEqual(log, "")

    def test_lists_missing_packages_without_apt(self):
        stderr, _ = self.run_with_mocks("require_packages ninja-build bison libglib2.0-dev",
                                        {"ninja": "", "pkg-config": "exit 1"}, status=1)
        self.assertRegex(stderr, "please install .*: bison libglib2.0-dev\n")

    def test_selects_clang_when_gcc_is_too_old(self):
        stderr, log = self.run_with_mocks('require_compiler; echo "$CC" >&2',
                                          {**DEBIAN_MOCKS, "id": "echo 0", "cc": "echo 12"}, CC="")
        self.assertRegex(stderr, "not GCC 16(.|\n)*\nclang-22\n")
        self.assertRegex(log, "install .* clang-22")

    def test_finds_clang_without_apt(self):
        stderr, _ = self.run_with_mocks('require_compiler; echo "$CC $AR" >&2',
                                        {"cc": "echo 12", "clang-22": "", "llvm-ar-22": ""}, CC="")
        self.assertRegex(stderr, "\nclang-22 llvm-ar-22\n")

    def test_keeps_gcc_16(self):
        self.assertEqual(self.run_with_mocks("require_compiler",
                                             {**DEBIAN_MOCKS, "cc": "echo 16.2.0"}, CC=""),
                         ("", ""))

    def test_keeps_compiler_set_in_cc_variable(self):
        self.assertEqual(self.run_with_mocks("require_compiler", {**DEBIAN_MOCKS, "cc": "echo 12"},
                                             CC="gcc-16"),
                         ("", ""))
