"""Each installation method yields an ncsim that writes a Paraver trace outside the checkout.

The tests clone HEAD, so they do not cover uncommitted changes.
"""

import shutil
import unittest

import harness

FAST_BUILD_OPTIONS = ("-Doptimization=0", "-Db_lto=false")
NO_INSTALL = {"NCSIM_INSTALL": "no"}


class InstallMethods(harness.TestCase):
    @classmethod
    def setUpClass(cls):
        if not (harness.ROOT / ".git").exists():
            raise unittest.SkipTest("needs a git checkout")
        cls.clone = harness.make_temp_directory(cls.addClassCleanup) / "a clone"
        harness.run_command("git", "clone", "--quiet", "--depth=1", harness.ROOT.as_uri(),
                            cls.clone)
        harness.run_command(cls.clone / "dev", "build", *FAST_BUILD_OPTIONS, env=NO_INSTALL)

    def check_writes_paraver_trace(self, command, examples):
        work_directory = harness.make_temp_directory(self.addCleanup)
        shutil.copy(examples / "pingpong.ncptl", work_directory)
        process = harness.run_command(*command, "pingpong.ncptl", "--comp-time", "100",
                                      cwd=work_directory)
        self.assertEqual(process.stdout, "")
        self.run_ncsim(examples / "pingpong.ncptl", "--comp-time", "100")
        for name in ("pingpong.prv", "pingpong.pcf", "pingpong.row"):
            self.assertEqual((work_directory / name).read_text(), (self.dir / name).read_text())
        self.assertRegex((work_directory / "pingpong.prv").read_text(), r"(?s)^#Paraver .*\n3:1:")

    def check_installed(self, prefix, man_page):
        self.check_writes_paraver_trace([prefix / "bin/ncsim"], prefix / "share/ncsim/examples")
        self.assertTrue((prefix / "share/man/man1" / man_page).is_file())
        self.assertTrue((prefix / "share/bash-completion/completions/ncsim").is_file())
        self.assertTrue((prefix / "share/doc/ncsim/docs/install.md").is_file())
        self.assertEqual(
            sorted(path.name for path in prefix.glob("share/ncsim/examples/**/*.ncptl")),
            sorted(path.name for path in self.clone.glob("examples/**/*.ncptl")))

    def test_clone_runs_example_and_stays_clean(self):
        self.check_writes_paraver_trace([self.clone / "dev", "run"], self.clone / "examples")
        status = harness.run_command("git", "status", "--porcelain", cwd=self.clone)
        self.assertEqual(status.stdout, "")

    def test_clone_builds_and_runs_unit_tests(self):
        process = harness.run_command(self.clone / "dev", "test", "unit/base_units", env=NO_INSTALL)
        self.assertRegex(process.stdout, r"\n[1-9]\d* passed, 0 failed\n$")

    def test_tarball_installs_working_program(self):
        harness.run_command("meson", "dist", "--no-tests", "--formats=gztar",
                            cwd=self.clone / "build")
        tarball, = self.clone.glob("build/meson-dist/ncsim-*.tar.gz")
        source, prefix = self.dir / "source", self.dir / "prefix"
        source.mkdir()
        harness.run_command("tar", "--extract", "--strip-components=1", "--file", tarball,
                            cwd=source)
        harness.run_command("meson", "setup", "build", f"--prefix={prefix}", "-Dtests=disabled",
                            *FAST_BUILD_OPTIONS, cwd=source)
        harness.run_command("meson", "install", "-C", "build", cwd=source)
        shutil.rmtree(source)
        self.check_installed(prefix, "ncsim.1")

    def test_debian_package_contains_working_program(self):
        harness.require_tool("dpkg-shlibdeps")
        package = harness.run_command(self.clone / "dev", "deb", *FAST_BUILD_OPTIONS,
                                      env=NO_INSTALL).stdout.strip()
        self.assertIn("libglib2.0-0",
                      harness.run_command("dpkg-deb", "-f", package, "Depends").stdout)
        harness.run_command("dpkg-deb", "--extract", package, self.dir / "root")
        self.check_installed(self.dir / "root/usr", "ncsim.1.gz")
