"""The lint check of the direction of includes."""

import harness


class IncludeCheck(harness.TestCase):
    def run_check(self, path, header, status):
        file = self.dir / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f'#include <glib.h>\n#include "{header}"\n')
        return harness.run_command(harness.ROOT / ".ci/check_includes.py", path, cwd=self.dir,
                                   status=status).stdout

    def test_accepts_own_directory_and_earlier_layers(self):
        for header in "sim/engine/task.h", "sim/results/run.h", "base/time.h":
            self.assertEqual(self.run_check("sim/engine/a.c", header, status=0), "")

    def test_rejects_includes_in_the_wrong_direction(self):
        for path, header in (("base/a.c", "lang/ast.h"), ("sim/expand/a.c", "sim/engine/engine.h"),
                             ("sim/engine/a.h", "sim/models/network.h"),
                             ("sim/schedule/a.h", "lang/ast.h"), ("lang/a.y", "../cli/config.h"),
                             ("backends/traces/a.c", "backends/reports/reports.h")):
            with self.subTest(path):
                self.assertRegex(self.run_check(path, header, status=1),
                                 f"^{path}:2: error: .* must not include {header}")

    def test_rejects_file_outside_every_layer(self):
        self.assertIn("in no directory", self.run_check("sim/a.c", "base/time.h", status=1))
