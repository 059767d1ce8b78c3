#include "sim/analysis/link_stats_recorder.h"
#include "tests/unit/unit.h"

#include <math.h>

TEST(downsampling_preserves_integrated_load)
{
    const Time burst_count = 1000000;
    LinkStatsRecorder *recorder = link_stats_recorder_new(1, true);
    for (Time start = 0; start <= 4 * burst_count; start += 4) {
        link_stats_recorder_add_sample(recorder,
                                       (LinkSample){.time = start, .flow_count = 2, .load = 1});
        link_stats_recorder_add_sample(recorder, (LinkSample){.time = start + 1});
    }
    LinkStats *stats = link_stats_recorder_finish(recorder);
    const LinkSample *samples = &g_array_index(stats->samples, LinkSample, 0);
    double integrated_load = 0;
    for (guint i = 0; i + 1 < stats->samples->len; i++)
        integrated_load += samples[i].load * (double)(samples[i + 1].time - samples[i].time);
    CHECK(stats->samples->len < burst_count / 3, "%u samples", stats->samples->len);
    CHECK_INT(llround(integrated_load), burst_count + 1);
    CHECK_INT(stats->totals[0].shared, burst_count + 1);
    CHECK(samples[stats->samples->len - 1].load == 0, "the link ends idle");
    link_stats_free(stats);
}
