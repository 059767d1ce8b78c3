"""MPI calls in BACKEND text are simulated as collectives, or refused with advice that runs."""

import re

import harness

WORLD = "MPI_COMM_WORLD"
# BACKEND text, in which t is the task, and the equivalent statement.
EQUIVALENTS = {
    f"MPI_Barrier({WORLD})": "all tasks synchronize",
    f"(void) PMPI_Bcast(a, 3, MPI_SHORT, 2, {WORLD});":
        "task 2 multicasts a 6 byte message to all other tasks",
    f'int e = MPI_Reduce(a, f(b, c), 5, MPI_FLOAT, op, (int)" and num_tasks-1 and ", {WORLD});':
        "all tasks reduce 5 integers to task 4",
    '\nUNION_MPI_Allreduce([MESSAGE BUFFER " and t and "], b, (int)" and 3K and ",\n'
    "UNION_Double, UNION_Op_Max, UNION_Comm_World); // maximum\n":
        "all tasks reduce 3K doublewords",
    f"MPI_Allreduce(a, b, 2, MPI_DOUBLE_INT, MPI_MAXLOC, {WORLD})": "all tasks reduce 6 integers",
    f"MPI_Reduce_scatter_block(a, b, 7, MPI_INT16_T, op, {WORLD})":
        "all tasks reduce-scatter 35 halfwords",
    f"MPI_Gather(a, 2, MPI_LONG, b, n, type, 1, {WORLD})":
        "all tasks gather a 16 byte message to task 1",
    f'MPI_Gatherv(a, " and t and ", MPI_INT, b, sizes, offsets, type, 1, {WORLD})':
        "all tasks t gather a 4*t byte message to task 1",
    f"MPI_Scatter(a, n, type, b, 9, MPI_CHAR, 3, {WORLD})":
        "task 3 scatters a 9 byte message to all tasks",
    f'MPI_Scatterv(a, sizes, offsets, type, b, " and t and "+1, MPI_BYTE, 0, {WORLD})':
        "task 0 scatters a t+1 byte message to all tasks t",
    f"MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, b, 4, MPI_INT, {WORLD})":
        "all tasks allgather a 16 byte message",
    f'MPI_Allgatherv(a, " and t and ", MPI_BYTE, b, sizes, offsets, type, {WORLD})':
        "all tasks t allgather a t byte message",
    f"MPI_Ialltoall(a, 1, MPI_DOUBLE, b, 1, MPI_DOUBLE, {WORLD}, &request)":
        "all tasks asynchronously alltoall a 8 byte message",
    f"MPI_Ibarrier({WORLD}, &request)": "all tasks asynchronously synchronize",
}
# A C expression, in which a spliced expression is a double, and its value as an int.
COUNTS = {
    "0x10UL": 16, "010": 8, "7 / 2 * 2": 6, "(double)7 / 2 * 2": 7, "2 * (3 + 4) - 5 - 1": 8,
    "3 * sizeof(unsigned long)": 24, '" and 7/2*2 and "': 7, '" and 7 and " / 2 * 2': 7,
    '(int)" and 7/2 and " * 2': 6, '(size_t)(" and 2.9 and ")': 2,
}
REFUSED_FUNCTIONS = """
    Send Ssend Isend Recv Irecv Sendrecv Isendrecv Probe Wait Waitall Test Barrier Ibarrier Bcast
    Ibcast Reduce Ireduce Allreduce Iallreduce Reduce_scatter Ireduce_scatter Scan Iexscan Gather
    Igatherv Scatter Iscatterv Allgather Iallgatherv Alltoall Alltoallv Ialltoallw
    Neighbor_alltoall Comm_rank Comm_size Comm_split Wtime Init Finalize Win_fence Put
""".split()


class BackendText(harness.TestCase):
    def read_events(self, statement):
        # One line, so that the line numbers agree.
        text = statement.replace("\n", r"\n") + " then all tasks await completion"
        run = self.simulate(text, "events", "--tasks=5", "--network=star")
        return run.file(".csv").read_text()

    def assert_equivalent(self, call, statement):
        with self.subTest(call):
            self.assertEqual(self.read_events(f'all tasks t backend execute "{call}"'),
                             self.read_events(statement))

    def test_collective_call_has_the_events_of_its_statement(self):
        for call, statement in EQUIVALENTS.items():
            self.assert_equivalent(call, statement)

    def test_count_is_evaluated_as_in_c(self):
        for count, expected in COUNTS.items():
            self.assert_equivalent(f"MPI_Allreduce(a, b, {count}, MPI_BYTE, op, {WORLD})",
                                   f"all tasks reduce {expected} bytes")

    def test_advice_for_a_refused_call_runs_without_warnings(self):
        advice = set()
        for function in REFUSED_FUNCTIONS:
            run = self.simulate(f'all tasks backend execute "MY_MPI_{function}(x);"', "", status=1)
            advice.add(re.search(f"call of MY_MPI_{function}; express it in the language: (.*)",
                                 run.stderr)[1])
        for text in sorted(advice):
            with self.subTest(text):
                self.assertNotIn("warning", self.simulate(text, "").stderr)
