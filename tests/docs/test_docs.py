"""Runs the ```sh blocks of README.md and docs/, a page at a time, in one temporary directory.

Every command must succeed, unless its last line ends in a comment such as `# exit status 3`.
"""

import os
import re
import shutil
import signal

import harness

PAGES = {str(page.relative_to(harness.ROOT)): page
         for page in [*harness.ROOT.glob("README.md"), *harness.ROOT.glob("docs/**/*.md")]}
BLOCK = re.compile(r"^( *)```sh\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#]+)[^)]*\)")
# On one line, so that the script's line numbers are the page's.
PROLOGUE = """set -o pipefail; trap 'echo "$? $LINENO" >>"$FAILURES"' ERR; """
# Supports only `./dev run`; other commands must appear in --help. tests/install runs the real
# script.
DEV_STUB = f"""#!/bin/sh
[ "$1" = run ] && shift && exec ncsim "$@"
"{harness.ROOT}/dev" --help | grep -q "^  $1 "
"""


def extract_script_lines(text):
    """Returns the lines of the page, with those outside `sh` blocks replaced by empty lines."""
    lines = [""] * (text.count("\n") + 1)
    for block in BLOCK.finditer(text):
        for index, line in enumerate(block[2].splitlines(), text.count("\n", 0, block.start(2))):
            lines[index] = line.removeprefix(block[1])
    return lines


def get_documented_status(lines, line_number):
    while lines[line_number - 1].endswith(("\\", "|")):
        line_number += 1
    match = re.search(r"# .*exit status (\d+)", lines[line_number - 1])
    return int(match[1]) if match else 0


def create_mock_checkout(directory):
    shutil.copytree(harness.EXAMPLES, directory / "examples")
    (directory / "build").mkdir()
    (directory / "build/ncsim").symlink_to(harness.NCSIM)
    (directory / "dev").write_text(DEV_STUB)
    (directory / "dev").chmod(0o755)


def check_commands(test, page):
    lines = extract_script_lines(page.read_text(encoding="utf-8"))
    create_mock_checkout(test.dir)
    log = harness.make_temp_directory(test.addCleanup) / "failures"
    log.touch()
    env = {"FAILURES": str(log), "PATH": f"{test.dir}/build:{os.environ['PATH']}"}
    process = harness.run_command("bash", "-c", PROLOGUE + "\n".join(lines) + "\ntrue",
                                  cwd=test.dir, status=None, env=env)
    for program in re.findall(r"(\S+): (?:command )?not found", process.stderr):
        harness.require_tool(program)
    test.assertEqual(process.returncode, 0, process.stderr)
    status_by_line = {int(line_number): int(status)
                      for status, line_number in map(str.split, log.read_text().splitlines())
                      if int(status) != 128 + signal.SIGPIPE}  # as in `ncsim -o - | head`
    for line_number, status in status_by_line.items():
        test.assertEqual(status, get_documented_status(lines, line_number),
                         f"{page}:{line_number}\n{process.stderr}")
    test.assertEqual(len(status_by_line), sum("exit status" in line for line in lines),
                     "a command with a documented nonzero exit status succeeded")


class Pages(harness.TestCase):
    def test_relative_links_resolve(self):
        broken = [f"{name}: {target}" for name, page in PAGES.items()
                  for target in LINK.findall(page.read_text(encoding="utf-8"))
                  if not (page.parent / target).exists()]
        self.assertEqual(broken, [])


harness.add_tests(Pages, {f"commands_in_{name}": page for name, page in PAGES.items()
                          if BLOCK.search(page.read_text(encoding="utf-8"))}, check_commands)
