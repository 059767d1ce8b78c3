"""The lessons' index, links and hand calculations."""

import re
from pathlib import Path

import harness
from lesson_case import LESSONS

# Numbers and operators after a word or a punctuation mark, then "=" and a number.
EQUATION = re.compile(r"(?:[a-z]{2}|[,:]) ([\d(][\d,. ×+−/()]*) = ([\d,]*\d(?:\.\d+)?)(%?)")


class Lessons(harness.TestCase):
    def test_every_lesson_is_indexed_and_tested(self):
        names = sorted(path.stem for path in LESSONS.glob("*.ncptl"))
        index = (LESSONS / "README.md").read_text(encoding="utf-8")
        self.assertEqual(re.findall(r"\]\((\d.*)\.md\)", index), names)
        tests = "".join(path.read_text(encoding="utf-8")
                        for path in Path(__file__).parent.glob("test_*_lessons.py"))
        self.assertEqual(sorted(re.findall(r'run_lesson\(\s*"(.*?)"', tests)), names)

    def test_every_lesson_compares_runs_in_a_chart(self):
        for path in LESSONS.glob("[0-9]*.md"):
            self.assertIn("--sweep=", path.read_text(encoding="utf-8"), path.name)

    def test_links_resolve_and_every_image_is_referenced(self):
        targets = {LESSONS / target for markdown in LESSONS.glob("*.md")
                   for target in re.findall(r"\]\((.*?)\)",
                                            markdown.read_text(encoding="utf-8"))}
        self.assertEqual([target for target in targets if not target.exists()],
                         [])
        self.assertLessEqual(set(LESSONS.glob("*.svg")), targets)

    def test_hand_calculations_are_correct(self):
        text = " ".join(path.read_text(encoding="utf-8") for path in LESSONS.glob("*.md"))
        equations = EQUATION.findall(text.replace("\n", " "))
        self.assertGreaterEqual(len(equations), 20)
        to_python = str.maketrans("×−", "*-", ",")
        for expression, result, percent in equations:
            with self.subTest(expression):
                value = eval(expression.translate(to_python))
                self.assertEqual(round(100 * value) if percent else value,
                                 float(result.translate(to_python)))
