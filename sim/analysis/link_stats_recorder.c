#include "sim/analysis/link_stats_recorder.h"

#include <math.h>

/* Beyond this many samples a link's short intervals are averaged, over a window of
 * now * sample count / WINDOW_DIVISOR. The window grows with the count, which limits the count. */
static constexpr int MAX_EXACT_SAMPLES = 1 << 18;
static constexpr int WINDOW_DIVISOR = 1 << 28;

typedef struct {
    Time start_time;
    double load;
    guint32 flow_count;
    guint32 last_sample_number; /* the index of its last sample, plus 1; 0 if it has none */
    LinkSample last_sample;     /* a copy to average in, which append_sample() writes back */
} LinkState;

struct LinkStatsRecorder {
    LinkStats *stats;
    LinkState *states;
    bool keep_samples;
};

LinkStatsRecorder *link_stats_recorder_new(guint32 link_count, bool keep_samples)
{
    LinkStatsRecorder *recorder = g_new(LinkStatsRecorder, 1);
    *recorder = (LinkStatsRecorder){link_stats_new(link_count), g_new0(LinkState, link_count),
                                    keep_samples};
    return recorder;
}

static void append_sample(LinkStatsRecorder *recorder, guint32 link)
{
    LinkState *state = &recorder->states[link];
    GArray *samples = recorder->stats->samples;
    if (state->last_sample_number > 0)
        g_array_index(samples, LinkSample, state->last_sample_number - 1) = state->last_sample;
    state->last_sample = (LinkSample){state->start_time, link, state->flow_count, state->load};
    state->last_sample_number = g_array_append_val(samples, state->last_sample)->len;
}

/* Records the state that the link has had until `now`. */
static void record_interval(LinkStatsRecorder *recorder, guint32 link, Time now)
{
    LinkState *state = &recorder->states[link];
    GArray *samples = recorder->stats->samples;
    if (state->last_sample_number > 0 && samples->len > MAX_EXACT_SAMPLES) {
        LinkSample *last = &state->last_sample;
        double duration = (double)(now - last->time);
        if (duration <= (double)now * samples->len / WINDOW_DIVISOR) {
            last->load += (state->load - last->load) * (double)(now - state->start_time) / duration;
            last->flow_count = MAX(last->flow_count, state->flow_count);
            return;
        }
    }
    append_sample(recorder, link);
}

LinkStats *link_stats_recorder_finish(LinkStatsRecorder *recorder)
{
    LinkStats *stats = recorder->stats;
    for (guint32 link = 0; recorder->keep_samples && link < stats->link_count; link++)
        if (recorder->states[link].last_sample_number > 0)
            append_sample(recorder, link);
    g_free(recorder->states);
    g_free(recorder);
    return stats;
}

void link_stats_recorder_add_bytes(LinkStatsRecorder *recorder, guint32 link, double bytes)
{
    recorder->stats->totals[link].bytes += bytes;
}

void link_stats_recorder_add_sample(LinkStatsRecorder *recorder, LinkSample sample)
{
    LinkState *state = &recorder->states[sample.link];
    if (sample.flow_count == state->flow_count && (sample.load >= 1) == (state->load >= 1) &&
        fabs(sample.load - state->load) < LOAD_TOLERANCE)
        return;
    LinkTotals *totals = &recorder->stats->totals[sample.link];
    recorder->stats->last_sample_time = sample.time;
    Time duration = sample.time - state->start_time;
    if (state->flow_count > 0)
        totals->busy += duration;
    if (state->flow_count > 1 && state->load >= 1)
        totals->shared += duration;
    if (recorder->keep_samples && duration > 0 && totals->peak_flows > 0)
        record_interval(recorder, sample.link, sample.time);
    totals->peak_flows = MAX(totals->peak_flows, sample.flow_count);
    state->start_time = sample.time;
    state->load = sample.load;
    state->flow_count = sample.flow_count;
}
