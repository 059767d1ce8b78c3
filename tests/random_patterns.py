"""Seeded random patterns that terminate, match every message, and need no buffering.

Every statement posts both the sends and the receives of its messages, with no wait-for cycle, so
any sequence of statements terminates under every model.
`python3 random_patterns.py SEED` prints one.
"""

import random
import sys

SIZES = (0, 1, 8, 100, 1024, 5000, 65535, 65536, 100000, 1 << 20)  # around the eager limits
WEIGHTS = {
    "blocking_send": 5, "asynchronous_send": 5, "explicit_receive": 2, "self_send": 1,
    "await_completion": 3, "synchronize": 2, "multicast": 2, "asynchronous_multicast": 1,
    "reduce": 3, "compute": 4, "local_event": 1, "reassignment": 1,
    "gather": 1, "scatter": 1, "allgather": 1, "alltoall": 1, "reduce_scatter": 1,
    "asynchronous_collective": 3, "region": 2,
    "repetitions": 2, "for_each": 1, "conditional": 1, "random_task": 1,
}
BLOCK_KINDS = ("repetitions", "for_each", "conditional", "region")
ASYNCHRONOUS_KINDS = ("synchronize", "reduce", "gather", "scatter", "allgather", "alltoall",
                      "reduce_scatter")
REGION_NAMES = ("solve", "halo exchange", "step <1> & 'more'", "größe: 50%")
MAX_DEPTH = 2


def generate(seed, tasks=None, statements=8, without=()):
    """Returns (task count, text). `without` names keys of WEIGHTS to leave out, "empty" for
    messages of 0 bytes, or "unequal" for sizes that vary within a statement."""
    rng = random.Random(seed)
    tasks = tasks or rng.randint(2, 9)
    generator = _StatementGenerator(rng, tasks, without)
    body = "".join(generator.generate_statement() + rng.choice((".\n", " then\n"))
                   for _ in range(statements))
    header = f"# Random pattern {seed}, for {tasks} tasks."
    return tasks, f"{header}\n{body}all tasks await completion.\n"


class _StatementGenerator:
    """For each key KIND of WEIGHTS, generate_KIND() returns one statement."""

    def __init__(self, rng, task_count, without):
        self.rng = rng
        self.task_count = task_count
        self.kinds = [kind for kind in WEIGHTS if kind not in without]
        if not set(ASYNCHRONOUS_KINDS) & set(self.kinds):
            self.kinds = [kind for kind in self.kinds if kind != "asynchronous_collective"]
        self.sizes = [size for size in SIZES if size or "empty" not in without]
        self.has_unequal_sizes = "unequal" not in without
        self.depth = 0

    def choose(self, *choices):
        return self.rng.choice(choices)

    def generate_statement(self):
        kinds = [kind for kind in self.kinds if self.depth < MAX_DEPTH or kind not in BLOCK_KINDS]
        kind, = self.rng.choices(kinds, [WEIGHTS[kind] for kind in kinds])
        return getattr(self, f"generate_{kind}")()

    def generate_block(self, *leading):
        self.depth += 1
        statements = [*leading] + [self.generate_statement() for _ in range(self.rng.randint(1, 3))]
        indent = "\n" + "  " * self.depth
        self.depth -= 1
        return "{" + indent + f" then{indent}".join(statements) + indent[:-2] + "}"

    def choose_task(self):
        return f"task {self.rng.randrange(self.task_count)}"

    def choose_task_pair(self):
        return [f"task {task}" for task in self.rng.sample(range(self.task_count), 2)]

    def choose_subset(self, min_size=1):
        members = self.rng.sample(range(self.task_count),
                                  self.rng.randint(min_size, self.task_count))
        return "tasks {" + ", ".join(map(str, sorted(members))) + "}"

    def choose_group(self):
        return self.choose("all tasks", self.choose_subset(), "tasks g such that g is even",
                           self.choose_task())

    def choose_shift(self):
        return self.rng.randrange(1, self.task_count)

    def choose_messages(self):
        size = self.rng.choice(self.sizes)
        tag = self.choose("", "", f" using tag {self.rng.randrange(4)}")
        return self.choose(f"a {size} byte message", f"a {size} byte message",
                           f"{self.rng.randint(2, 3)} {size} byte messages") + tag

    def choose_block(self, *variables):
        """Returns a message whose size may depend on the task variables `variables`."""
        size = self.rng.choice(self.sizes)
        if variables and self.has_unequal_sizes and self.rng.random() < 0.4:
            size = f"({size} + {self.choose(1, 24, 9000)} * ({' + 2 * '.join(variables)}))"
        return self.choose(f"a {size} byte message", f"a {size} byte message",
                           f"a {size} byte message using tag 1", f"2 {size} byte messages")

    def choose_named_group(self, variable):
        """Returns a task description that is not empty. It may bind `variable`, and then the
        second result is [variable]."""
        members = self.choose_subset().removeprefix("tasks ")
        return self.choose(("all tasks", []), ("all tasks", []), (f"tasks {members}", []),
                           (f"tasks {variable} such that {variable} >= 0", [variable]),
                           (f"tasks {variable} such that {variable} is in {members}", [variable]))

    def choose_vector(self):
        item = self.choose("integers", "doublewords", "doublewords", "halfwords", "bytes")
        return f"{self.choose(1, 3, 20000)} {item}"

    def choose_acyclic_endpoints(self):
        return self.choose(
            self.choose_task_pair(),
            ("all tasks s", f"task s {self.choose('+', '-')} {self.choose_shift()}"),
            (self.choose_task(), "all other tasks"),
            ("tasks s such that s > 0", "task 0"),
            ("tasks s such that s is even", "tasks d such that d is odd"))

    def generate_blocking_send(self):
        sources, targets = self.choose_acyclic_endpoints()
        messages = self.choose_block("s", "d") if "tasks d" in targets else self.choose_messages()
        return f"{sources} send {messages} to {targets}"

    def generate_asynchronous_send(self):
        sources, targets = self.choose(
            self.choose_acyclic_endpoints(),
            ("all tasks s", f"task (s + {self.choose_shift()}) mod num_tasks"),
            ("all tasks s", "task s xor 1"),
            (self.choose_subset(), "all other tasks"))
        return f"{sources} asynchronously send {self.choose_messages()} to {targets}"

    def generate_explicit_receive(self):
        source, target = self.choose_task_pair()
        messages = self.choose_messages()
        receive = f"receives {messages} from {source}"
        send = f"sends {messages} to unsuspecting {target}"
        return self.choose(f"{{ {target} asynchronously {receive} then {source} {send} }}",
                           f"{{ {source} asynchronously {send} then {target} {receive} }}")

    def generate_self_send(self):
        task = self.choose_task()
        return f"{task} asynchronously sends {self.choose_messages()} to {task}"

    def generate_await_completion(self):
        return f"{self.choose_group()} await completion"

    def generate_synchronize(self, blocking_mode=""):
        return f"{self.choose_group()} {blocking_mode}synchronize"

    def generate_multicast(self, blocking_mode=""):
        roots, targets = self.choose((self.choose_task(), "all other tasks"),
                                     (self.choose_task(), self.choose_subset(min_size=2)),
                                     (self.choose_subset(), self.choose_subset(min_size=2)))
        size = self.rng.choice(self.sizes)
        return f"{roots} {blocking_mode}multicast a {size} byte message to {targets}"

    def generate_asynchronous_multicast(self):
        return self.generate_multicast("asynchronously ")

    def generate_reduce(self, blocking_mode=""):
        sources = self.choose("all tasks", self.choose_subset())
        targets = self.choose("", "", f" to {self.choose_task()}", f" to {self.choose_subset()}",
                              " to all tasks")
        return f"{sources} {blocking_mode}reduce {self.choose_vector()}{targets}"

    def generate_gather(self, blocking_mode=""):
        sources, variables = self.choose_named_group("s")
        return (f"{sources} {blocking_mode}gather {self.choose_block(*variables)} "
                f"to {self.choose_task()}")

    def generate_scatter(self, blocking_mode=""):
        targets, variables = self.choose(self.choose_named_group("d"), self.choose_named_group("d"),
                                         ("all other tasks", []))
        return (f"{self.choose_task()} {blocking_mode}scatters {self.choose_block(*variables)} "
                f"to {targets}")

    def generate_allgather(self, blocking_mode=""):
        members, variables = self.choose_named_group("s")
        return f"{members} {blocking_mode}allgather {self.choose_block(*variables)}"

    def generate_alltoall(self, blocking_mode=""):
        sources, source_variables = self.choose_named_group("s")
        targets, target_variables = self.choose(("", []), self.choose_named_group("d"))
        block = self.choose_block(*source_variables, *target_variables)
        return f"{sources} {blocking_mode}alltoall {block}{targets and ' to '}{targets}"

    def generate_reduce_scatter(self, blocking_mode=""):
        members = self.choose("all tasks", self.choose_subset())
        return f"{members} {blocking_mode}reduce-scatter {self.choose_vector()}"

    def generate_asynchronous_collective(self):
        kind = self.rng.choice([kind for kind in ASYNCHRONOUS_KINDS if kind in self.kinds])
        call = getattr(self, f"generate_{kind}")("asynchronously ")
        if "compute" not in self.kinds or self.rng.random() < 0.5:
            return call
        return f"{{ {call} then {self.generate_compute()} then all tasks await completion }}"

    def generate_region(self):
        return f'region "{self.rng.choice(REGION_NAMES)}" {self.generate_block()}'

    def generate_compute(self):
        verb = self.choose("compute", "compute", "sleep")
        amount = self.rng.randint(1, 200)
        return self.choose(f"{self.choose_group()} {verb} for {amount} microseconds",
                           f"all tasks c {verb} for {amount} * (c + 1) microseconds")

    def generate_local_event(self):
        event = self.choose("reset their counters", "touch a 1 kilobyte memory region",
                            'log msgs_sent as "Sent"')
        return f"{self.choose_group()} {event}"

    def generate_reassignment(self):
        task = self.choose_task()
        return f"{task} is assigned to processor {self.rng.randrange(self.task_count)}"

    def generate_repetitions(self):
        warmup = self.choose("", "", " plus 1 warmup repetition",
                             " plus 1 warmup repetition and a synchronization")
        return f"for {self.rng.randint(1, 3)} repetitions{warmup} {self.generate_block()}"

    def generate_for_each(self):
        name = f"i{self.depth}"
        source, target = self.choose_task_pair()
        leading = f"{source} sends a {name} * {name} * 9000 byte message to {target}"
        last = self.rng.randint(2, 3)
        return f"for each {name} in {{1, ..., {last}}} {self.generate_block(leading)}"

    def generate_conditional(self):
        condition = f"num_tasks is {self.choose('even', 'odd')}"
        return (f"{{ if {condition} then {self.generate_block()} "
                f"otherwise {self.generate_block()} }}")

    def generate_random_task(self):
        return ("let p be a random task and q be a random task other than p while "
                f"task p sends {self.choose_messages()} to task q")


if __name__ == "__main__":
    print(generate(int(sys.argv[1]))[1], end="")
