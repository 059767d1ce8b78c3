"""The WebAssembly module gives the native program's bytes, and reports errors as data."""

import base64
import hashlib
import json
import re
import shlex
import tempfile
from pathlib import Path

import harness

TRACES = "paraver,ranklog,chrome,kineto,cms,xray,callgrind"
OTHERS = "interpret,events,messages,truth,analysis,stats,goal,simgrid,text,svg,html"
ALL_BACKENDS = f"--backend={TRACES},{OTHERS}"
RING = ('size is "bytes" and comes from "--size" or "-z" with default 64K.\n'
        "all tasks t compute for 5 microseconds then\n"
        "all tasks t asynchronously send a size byte message to task (t + 5) mod num_tasks then\n"
        "all tasks await completion then\n"
        "all tasks reduce size/8 doublewords to all tasks then\n"
        'task 0 logs elapsed_usecs as "time"\n')
RANDOM = ("for 200 repetitions task 0 outputs random_gaussian(1E6, 1E5) and \" \" and "
          "random_poisson(9000) and \" \" and random_pareto(2, 1E6)")
INPUT_FILES = {
    "ring.ncptl": RING,
    "random.ncptl": RANDOM,
    "graph.csv": "from,to\nnode0,left\nnode1,left\nnode2,right\nnode3,right\nleft,right\n",
    "latency.txt": "# OSU MPI Latency Test v7.0\n# Size Latency (us)\n" + "".join(
        f"{2**i} {1.5 + 2**i / 9000:.2f}\n" for i in range(23)),
    "data/placement.csv": "task,node\n0,1\n1,0\n2,1\n3,0\n",
}
# Command lines for what the corpus leaves out. They also reach more of GLib, where a call through a
# function pointer of another type traps.
COMMANDS = [
    "--help",
    "ring.ncptl --help",
    "ring.ncptl --taks=3",
    "missing.ncptl",
    "--calibrate=latency.txt",
    f"ring.ncptl --network=graph,file=graph.csv {ALL_BACKENDS},network",
    f"ring.ncptl --tasks=27 --network=torus,shape=3x3x3 {ALL_BACKENDS},network",
    "random.ncptl --backend=interpret --seed=7",
    "ring.ncptl --backend=chrome --output=-",
    "ring.ncptl --tasks=64 --threads=4 --backend=paraver,chrome,events",
    "ring.ncptl --trace-size=300K",
    "ring.ncptl --backend=paraver,chrome,ranklog,truth --damage=truncate",
    f"ring.ncptl --tasks=8 --network=loggops --noise=jitter=5% {ALL_BACKENDS}",
    f"ring.ncptl --tasks=8 --network=fattree --size=5G {ALL_BACKENDS},network",
    f"ring.ncptl --network=star --node=tasks=2 --placement=data/placement.csv {ALL_BACKENDS}",
    f"ring.ncptl --tasks=16 --network=fattree,routing=ecmp --placement=random {ALL_BACKENDS}",
    f"ring.ncptl --tasks=16 --network=dragonfly,routing=adaptive {ALL_BACKENDS},network",
    f"ring.ncptl --tasks=16 --network=fattree,model=packet,routing=spray {ALL_BACKENDS},network",
    "ring.ncptl --tasks=16 --network=fattree,model=packet,flow-control=none,buffer=16K "
    "--backend=truth,analysis,html",
    "ring.ncptl --network=star --sweep=tasks=2,4,8,...,64 --sweep=size=1K,1M --backend=html,svg",
    "ring.ncptl --network=star --sweep=network.latency=0.1us,0.2us,...,1us --backend=truth",
    "ring.ncptl --network=star --sweep=network.bandwidth=1.5GB/s,3GB/s,6GB/s,...,48GB/s",
    "ring.ncptl --network=star --tolerance=network.latency:5% --backend=truth",
    "ring.ncptl --network=star --tolerance=network.bandwidth:7.5% --backend=truth",
]


def encode_text(content):
    return content.encode() if isinstance(content, str) else content


def run_jobs(jobs, node_options=(), max_written_bytes=2**29):
    """Runs run_jobs.mjs. The "files" of a job are text or bytes."""
    module_directory = harness.require_playground().parent / "playground/playground"
    jobs = [{**job, "files": {name: base64.b64encode(encode_text(content)).decode()
                              for name, content in job["files"].items()}} for job in jobs]
    process = harness.run_command(harness.require_tool("node"), *node_options,
                                  Path(__file__).with_name("run_jobs.mjs"), module_directory,
                                  max_written_bytes, input=json.dumps(jobs))
    return json.loads(process.stdout)


def run_native_program(arguments, input_files):
    """Returns the part of a job's result that the native program has."""
    with tempfile.TemporaryDirectory(prefix="ncsim-test-") as directory:
        for name, content in input_files.items():
            Path(directory, name).parent.mkdir(exist_ok=True)
            Path(directory, name).write_bytes(encode_text(content))
        process = harness.run_ncsim(*arguments, cwd=directory, status=None, encoding=None)
        files = {str(path.relative_to(directory)): path.read_bytes()
                 for path in Path(directory).rglob("*") if path.is_file()}
    digests = {name: hashlib.sha1(content).hexdigest()
               for name, content in {**files, "stdout": process.stdout}.items()
               if name not in input_files}
    return {"status": process.returncode, "stderr": process.stderr.decode(errors="replace"),
            "digests": digests}


def run_patterns(*commands, **limits):
    """Each command is the text of a.ncptl, followed by options."""
    return run_jobs([{"arguments": ["a.ncptl", *options], "files": {"a.ncptl": text}}
                     for text, *options in commands], **limits)


def read_input_files(case):
    """Returns the pattern's name, and the contents of it and of the data files beside it."""
    if not case.path:
        return "pattern.ncptl", {"pattern.ncptl": case.text}
    paths = [case.path, *case.path.parent.glob("*.dat"), *case.path.parent.glob("*.csv")]
    return case.path.name, {path.name: path.read_bytes() for path in paths}


class NativeBytes(harness.TestCase):
    def check_commands(self, commands):
        """`commands` is a list of (arguments, input files). Returns the exit statuses."""
        results = run_jobs([{"arguments": arguments, "files": input_files}
                            for arguments, input_files in commands])
        for (arguments, input_files), result in zip(commands, results):
            with self.subTest(" ".join(arguments)):
                self.assertNotIn("exception", result)
                for key, expected in run_native_program(arguments, input_files).items():
                    self.assertEqual(result[key], expected, key)
        return [result["status"] for result in results]

    def check_cases(self, cases, *options):
        commands = []
        for case in cases:
            name, input_files = read_input_files(case)
            commands.append(([name, *case.args, *options], input_files))
        return set(self.check_commands(commands))

    def test_conformance_and_language_cases(self):
        paths = sorted(harness.ROOT.glob("tests/language/*.ncptl"))
        cases = harness.list_conformance_cases() + [harness.load_case(path) for path in paths]
        self.assertEqual(self.check_cases(cases, ALL_BACKENDS), {0})

    def test_invalid_patterns_and_deadlocks(self):
        paths = sorted(harness.CONFORMANCE.glob("errors/*.ncptl"))
        paths += sorted(harness.ROOT.glob("tests/language/errors/*.ncptl"))
        statuses = self.check_cases(map(harness.load_case, paths), "--backend=paraver,html")
        self.assertEqual(statuses, {1, harness.DEADLOCK})

    def test_examples(self):
        statuses = self.check_cases(harness.list_example_cases(), ALL_BACKENDS)
        self.assertLessEqual(statuses, {0, harness.DEADLOCK})

    def test_commands_of_lessons(self):
        commands = []
        for lesson in sorted(harness.EXAMPLES.glob("lessons/*.md")):
            text = lesson.read_text(encoding="utf-8").replace("\\\n", "")
            for path, options in re.findall(r"(?m)^ncsim (examples/\S+)(.*)", text):
                name, input_files = read_input_files(harness.load_case(harness.ROOT / path))
                arguments = shlex.split(re.split(r" [|>]", options)[0], comments=True)
                commands.append(([name, *arguments], input_files))
        self.assertEqual(set(self.check_commands(commands)), {0, harness.DEADLOCK})

    def test_random_patterns_under_each_model(self):
        self.assertEqual(self.check_cases(harness.list_random_cases(2), ALL_BACKENDS), {0})

    def test_instrumented_traces(self):
        statuses = self.check_cases(harness.list_random_cases(1), f"--backend={TRACES},truth",
                                    "--instrument=all")
        self.assertEqual(statuses, {0})

    def test_options_sweeps_and_packets(self):
        statuses = self.check_commands([(line.split(), INPUT_FILES) for line in COMMANDS])
        self.assertEqual([line for line, status in zip(COMMANDS, statuses) if status != 0],
                         ["ring.ncptl --taks=3", "missing.ncptl"])


class ResultData(harness.TestCase):
    def test_diagnostics_have_spans_in_utf16_code_units(self):
        line = '\ttask 0 outputs "é😀" and misspelt and "."'
        invalid, deadlocked = run_patterns(
            [f"# comment\r\n{line}\r\n"],
            ["all tasks synchronize then\n"
             "all tasks t send a 1M byte message to task 1 - t", "--tasks=2", "--network=star"])
        diagnostic, = invalid["diagnostics"]
        self.assertIn("misspelt", diagnostic.pop("message"))
        start = line.index("misspelt") + 1  # the emoji is a surrogate pair
        self.assertEqual(diagnostic, {"file": "a.ncptl", "severity": "error", "line": 2,
                                      "from": start, "to": start + len("misspelt")})
        self.assertEqual(deadlocked["status"], harness.DEADLOCK)
        self.assertEqual({item["line"] for item in deadlocked["diagnostics"]}, {2})

    def test_description_lists_parameters_and_available_back_ends(self):
        files = {
            "valid.ncptl": 'n is "a <count>" and comes from "--tasks" or "-n" with default '
                           "9007199254740993.\nall tasks synchronize",
            "invalid.ncptl": "all tasks"}
        valid, invalid = run_jobs([{"files": files, "describe": name} for name in files])
        self.assertEqual(valid["parameters"], [
            {"longName": "tasks", "shortName": "n", "description": "a <count>",
             "defaultValue": "9007199254740993", "needsSeparator": True}])
        self.assertIsNone(invalid["parameters"])
        extensions = {backend["name"]: backend["extension"] for backend in invalid["backends"]}
        self.assertEqual(set(extensions), {*TRACES.split(","), *OTHERS.split(","), "network"})
        self.assertEqual((extensions["paraver"], extensions["stats"]), (".prv", None))

    def test_run_beyond_memory_is_reported_and_next_run_succeeds(self):
        send = "task 0 sends a 1 byte message to task 1"
        timeline, output, small = run_patterns(
            [f"for 100M repetitions {send}"],
            [f"for 20K repetitions {send}"],
            [send], node_options=["--wasm-max-mem-pages=1024"], max_written_bytes=2**20)
        for result in (timeline, output):
            self.assertEqual((result["status"], result["exhaustedResource"]), (1, "memory"))
            self.assertIn("too large for the browser", result["stderr"])
        self.assertEqual((small["status"], small["exhaustedResource"]), (0, None))

    def test_expression_beyond_stack_is_reported(self):
        deepest = ["all tasks t output t" + " + t" * 4990, "--backend=interpret"]
        fitting, = run_patterns(deepest)
        self.assertEqual((fitting["status"], fitting["exhaustedResource"]), (0, None))
        result, = run_patterns(deepest, node_options=["--stack-size=100"])
        self.assertEqual((result["status"], result["exhaustedResource"]), (1, "stack"))
        self.assertIn("too large for the browser", result["stderr"])
