"""The order of records in Paraver traces that are too long for one window of the merge by time."""

from decimal import Decimal

import harness
import operations
import prv
from prv import Event, Message, State

EXCHANGE = ("all tasks t asynchronously send a 64 byte message to task (t+1) mod num_tasks then "
            "all tasks await completion")
# The long computation makes the next window too long, so that the cursor truncates it.
BURSTS = ('For 2 repetitions { all tasks compute for 100 milliseconds then '
          f'for 50 repetitions region "step" {{ {EXCHANGE} }} }}')
CASES = (
    harness.Case("timestamps_larger_than_a_part", ("--tasks=4200",), text=EXCHANGE),
    harness.Case("timestamp_larger_than_a_window", ("--tasks=2",),
                 text=f"{EXCHANGE} then for 4200 repetitions all tasks compute for 0 seconds "
                      f"then {EXCHANGE}"),
    harness.Case("bursts", ("--tasks=30", "--network=loggops", "--noise=jitter=0.01%"),
                 text=BURSTS),
)


def list_expected_keys(run):
    """Returns (type, task, time in ns) for all but regions' records, from the events table."""
    # The table omits the start of the pattern's one statement.
    keys = [(0, 1, task, Event) for task in range(len(run.truth["per_task"]))]
    for row in operations.read_rows(run):
        posted, completed = Decimal(row["posted_ns"]), Decimal(row["completed_ns"])
        if row["kind"] == "isend":
            keys.append((posted, 0, int(row["task"]), Message))
        keys.append((posted, 1, int(row["task"]), Event))
        if int(completed) > int(posted):
            keys.append((posted, 2, int(row["task"]), State))
    return [(kind, task, int(time)) for time, _, task, kind in sorted(keys)]


class RecordOrder(harness.TestCase):
    def check_threads(self, case):
        run = case.simulate(self.dir, "paraver,events", "--threads=3")
        records = prv.read_trace(run.file(".prv")).records
        keys = [(type(record), *record[:2]) for record in records
                if not (isinstance(record, Event) and prv.USER_FUNCTION in record.values)]
        self.assertTrue(keys == list_expected_keys(run), "the records or their order differ")
        threaded_bytes = run.file(".prv").read_bytes()
        case.simulate(self.dir, "paraver", "--threads=1")
        self.assertTrue(run.file(".prv").read_bytes() == threaded_bytes, "the bytes differ")

    def test_threads_keep_calls_and_regions_paired_across_windows(self):
        run = CASES[-1].simulate(self.dir, "paraver", "--threads=2", "--dimemas-events=1")
        trace = prv.read_trace(run.file(".prv"))
        for task in (0, 17, 29):
            for event_type, call_count in ((prv.POINT_TO_POINT, 300), (prv.USER_FUNCTION, 100)):
                is_entry = [event.values[event_type] != 0
                            for event in trace.filter_events(event_type, task)]
                self.assertEqual(is_entry, call_count * [True, False])


harness.add_tests(RecordOrder, {f"on_threads_{case.name}": case for case in CASES},
                  RecordOrder.check_threads)
