/* Each state of a port is one sample, until the port can get no more of them. Then its
 * `resolution` doubles, and consecutive samples that together are no longer than that are merged.
 * A long state is never merged, so a short burst in a long run keeps its detail. */
#include "sim/analysis/port_stats_recorder.h"

/* Each port is entitled to an equal part of SAMPLE_BUDGET, within the two limits per port. Ports
 * that need more draw on a second such budget, while it lasts. */
static constexpr guint32 SAMPLE_BUDGET = 1 << 18;
static constexpr guint32 MIN_PORT_SAMPLE_COUNT = 16;
static constexpr guint32 MAX_PORT_SAMPLE_COUNT = 1024;

typedef struct {
    Time time; /* the samples end here */
    Time busy_until;
    Time resolution;
    gint64 queue_bytes;
    guint32 mark_count, drop_count; /* at `time` */
    guint32 flow_count;
    guint32 sample_capacity;
    bool is_paused;
} PortState;

struct PortStatsRecorder {
    LinkStats *stats;
    PortHistory *histories; /* those of `stats` */
    PortState *states;
    guint32 reserved_sample_count; /* per port */
    guint32 spare_sample_count;
};

PortStatsRecorder *port_stats_recorder_new(guint32 port_count)
{
    PortStatsRecorder *recorder = g_new(PortStatsRecorder, 1);
    *recorder = (PortStatsRecorder){
        .stats = link_stats_new(port_count),
        .histories = g_new0(PortHistory, port_count),
        .states = g_new0(PortState, port_count),
        .reserved_sample_count =
            CLAMP(SAMPLE_BUDGET / MAX(port_count, 1), MIN_PORT_SAMPLE_COUNT, MAX_PORT_SAMPLE_COUNT),
        .spare_sample_count = SAMPLE_BUDGET,
    };
    return recorder;
}

/* Extends `sample` by its successor `next`, which ends at `end`. */
static void merge_sample(PortSample *sample, const PortSample *next, Time end)
{
    sample->mean_queue_bytes += (next->mean_queue_bytes - sample->mean_queue_bytes) *
                                (double)(end - next->time) / (double)(end - sample->time);
    sample->peak_queue_bytes = MAX(sample->peak_queue_bytes, next->peak_queue_bytes);
    sample->peak_flows = MAX(sample->peak_flows, next->peak_flows);
    sample->busy += next->busy;
    sample->paused += next->paused;
    sample->mark_count += next->mark_count;
    sample->drop_count += next->drop_count;
}

/* Merges samples until at most three quarters of them remain. */
static void compact_samples(PortHistory *history, PortState *state)
{
    PortSample *samples = history->samples;
    for (guint32 limit = history->sample_count / 4 * 3; history->sample_count > limit;) {
        state->resolution = MAX(saturating_multiply(state->resolution, 2), TIME_NS);
        guint32 last = 0;
        for (guint32 i = 1; i < history->sample_count; i++) {
            Time end = i + 1 < history->sample_count ? samples[i + 1].time : state->time;
            if (end - samples[last].time <= state->resolution)
                merge_sample(&samples[last], &samples[i], end);
            else
                samples[++last] = samples[i];
        }
        history->sample_count = last + 1;
    }
}

/* Returns false if the port can get no more samples. */
static bool grow_samples(PortStatsRecorder *recorder, PortHistory *history, PortState *state)
{
    guint32 capacity = MAX(2 * state->sample_capacity, 4);
    guint32 spare_count =
        capacity - MIN(capacity, MAX(state->sample_capacity, recorder->reserved_sample_count));
    if (capacity > MAX_PORT_SAMPLE_COUNT || spare_count > recorder->spare_sample_count)
        return false;
    recorder->spare_sample_count -= spare_count;
    state->sample_capacity = capacity;
    history->samples = g_renew(PortSample, history->samples, capacity);
    return true;
}

static void append_sample(PortStatsRecorder *recorder, guint32 port, const PortSample *sample)
{
    PortHistory *history = &recorder->histories[port];
    PortState *state = &recorder->states[port];
    if (history->sample_count == state->sample_capacity && !grow_samples(recorder, history, state))
        compact_samples(history, state);
    g_assert(history->samples != nullptr && history->sample_count < state->sample_capacity);
    history->samples[history->sample_count++] = *sample;
}

/* Whether `next`, which ends at `end`, continues the constant state of `sample`. */
static bool is_same_state(const PortSample *sample, const PortSample *next, Time end)
{
    Time duration = next->time - sample->time, next_duration = end - next->time;
    return sample->peak_queue_bytes == next->peak_queue_bytes &&
           sample->mean_queue_bytes >= next->mean_queue_bytes &&
           sample->peak_flows == next->peak_flows &&
           sample->busy == (next->busy == next_duration ? duration : 0) &&
           sample->paused == (next->paused == next_duration ? duration : 0) &&
           (sample->mark_count | sample->drop_count | next->mark_count | next->drop_count) == 0;
}

/* Merges `next`, which ends at `end`, into the last sample. Returns false if it needs its own. */
static bool extend_last_sample(PortHistory *history, const PortSample *next, Time end,
                               Time resolution)
{
    if (history->sample_count == 0)
        return false;
    PortSample *last = &history->samples[history->sample_count - 1];
    if (end - last->time > resolution && !is_same_state(last, next, end))
        return false;
    merge_sample(last, next, end);
    return true;
}

/* Records the port's state, which is constant from PortState.time to the later time `end`. */
static void record_interval(PortStatsRecorder *recorder, guint32 port, Time end)
{
    PortHistory *history = &recorder->histories[port];
    PortState *state = &recorder->states[port];
    bool is_busy = state->busy_until >= end;
    PortSample sample = {
        .time = state->time,
        .busy = is_busy ? end - state->time : 0,
        .paused = state->is_paused ? end - state->time : 0,
        .peak_queue_bytes = state->queue_bytes,
        .mean_queue_bytes = (double)state->queue_bytes,
        .mark_count = state->mark_count,
        .drop_count = state->drop_count,
        .peak_flows = is_busy ? MAX(state->flow_count, 1) : 0,
    };
    history->totals.paused += sample.paused;
    history->totals.peak_queue_bytes = MAX(history->totals.peak_queue_bytes, state->queue_bytes);
    if (!extend_last_sample(history, &sample, end, state->resolution))
        append_sample(recorder, port, &sample);
    state->time = end;
    state->mark_count = state->drop_count = 0;
}

/* Records the port's state up to `time`, and returns it. */
static PortState *advance_port(PortStatsRecorder *recorder, guint32 port, Time time)
{
    PortState *state = &recorder->states[port];
    if (state->time < state->busy_until && state->busy_until < time)
        record_interval(recorder, port, state->busy_until);
    if (state->time < time)
        record_interval(recorder, port, time);
    return state;
}

void port_stats_recorder_add_transmission(PortStatsRecorder *recorder, guint32 port, Time time,
                                          Time end, gint64 wire_bytes)
{
    PortState *state = advance_port(recorder, port, time);
    state->busy_until = end;
    recorder->histories[port].totals.hop_count++;
    LinkTotals *totals = &recorder->stats->totals[port];
    totals->bytes += (double)wire_bytes;
    totals->busy += end - time;
    totals->shared += state->flow_count > 1 ? end - time : 0;
    totals->peak_flows = MAX(totals->peak_flows, MAX(state->flow_count, 1));
}

void port_stats_recorder_set_depth(PortStatsRecorder *recorder, guint32 port, Time time,
                                   gint64 queue_bytes)
{
    advance_port(recorder, port, time)->queue_bytes = queue_bytes;
}

void port_stats_recorder_set_paused(PortStatsRecorder *recorder, guint32 port, Time time,
                                    bool is_paused)
{
    PortState *state = advance_port(recorder, port, time);
    recorder->histories[port].totals.pause_count += is_paused && !state->is_paused;
    state->is_paused = is_paused;
}

void port_stats_recorder_add_mark(PortStatsRecorder *recorder, guint32 port, Time time)
{
    advance_port(recorder, port, time)->mark_count++;
    recorder->histories[port].totals.mark_count++;
}

void port_stats_recorder_add_drop(PortStatsRecorder *recorder, guint32 port, Time time)
{
    advance_port(recorder, port, time)->drop_count++;
    recorder->histories[port].totals.drop_count++;
}

void port_stats_recorder_update_flow_count(PortStatsRecorder *recorder, guint32 port, int change)
{
    recorder->states[port].flow_count += (guint32)change;
}

/* Appends the port's last sample. */
static void finish_port(PortStatsRecorder *recorder, guint32 port)
{
    const PortState *state = advance_port(recorder, port, recorder->states[port].busy_until);
    if (state->mark_count > 0 || state->drop_count > 0)
        advance_port(recorder, port, saturating_add(state->time, 1));
    if (recorder->histories[port].sample_count > 0)
        append_sample(recorder, port, &(PortSample){.time = state->time});
    recorder->stats->last_sample_time = MAX(recorder->stats->last_sample_time, state->time);
}

static void add_totals(PortTotals *sum, const PortTotals *totals)
{
    sum->hop_count += totals->hop_count;
    sum->drop_count += totals->drop_count;
    sum->mark_count += totals->mark_count;
    sum->pause_count += totals->pause_count;
    sum->paused = saturating_add(sum->paused, totals->paused);
    sum->peak_queue_bytes = MAX(sum->peak_queue_bytes, totals->peak_queue_bytes);
}

LinkStats *port_stats_recorder_finish(PortStatsRecorder *recorder)
{
    LinkStats *stats = recorder->stats;
    stats->port_stats = g_new(PortStats, 1);
    *stats->port_stats = (PortStats){.port_count = stats->link_count, .ports = recorder->histories};
    for (guint32 port = 0; port < stats->link_count; port++) {
        finish_port(recorder, port);
        add_totals(&stats->port_stats->totals, &recorder->histories[port].totals);
    }
    g_free(recorder->states);
    g_free(recorder);
    return stats;
}
