"""With sharing=hops, streams that exceed the eager buffer keep SimGrid's times."""

import harness
import test_simgrid
import timing


class Streams(harness.TestCase):
    def test_stream_longer_than_eager_buffer_matches_simgrid(self):
        harness.require_tool("smpirun")
        run = self.simulate("for 50 repetitions all tasks t send a 60000 byte message to task t+1",
                            "simgrid", "--tasks=4", "--network=star,header=16,sharing=hops")
        timing.assert_close(self, timing.get_end_times(run), test_simgrid.replay_end_times(run))
