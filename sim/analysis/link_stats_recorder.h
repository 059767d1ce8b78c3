/* Builds a LinkStats during a run. */
#pragma once

#include "sim/analysis/link_stats.h"

/* Loads closer than this differ only by rounding. */
constexpr double LOAD_TOLERANCE = 1e-9;

typedef struct LinkStatsRecorder LinkStatsRecorder;

LinkStatsRecorder *link_stats_recorder_new(guint32 link_count, bool keep_samples);
/* Frees `recorder` and returns the statistics. */
LinkStats *link_stats_recorder_finish(LinkStatsRecorder *recorder);

void link_stats_recorder_add_bytes(LinkStatsRecorder *recorder, guint32 link, double bytes);
/* Sets the link's state from `sample.time` on. Times are non-decreasing, and the load of a
 * saturated link is exactly 1. */
void link_stats_recorder_add_sample(LinkStatsRecorder *recorder, LinkSample sample);
