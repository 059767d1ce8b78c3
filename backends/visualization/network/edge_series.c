#include "backends/visualization/network/edge_series.h"

#include "sim/analysis/link_stats.h"

#include <math.h>

static constexpr double MIN_LOAD_SCALE = 0.0005;

/* The sums of one link in the last bin that it has reached. */
typedef struct {
    guint32 bin;
    EdgeState sums;
} LinkAccumulator;

static void merge_maximum(EdgeState *maximum, const EdgeState *state)
{
    maximum->load = MAX(maximum->load, MIN(state->load, 1));
    maximum->paused = MAX(maximum->paused, MIN(state->paused, 1));
    maximum->queue_bytes = MAX(maximum->queue_bytes, state->queue_bytes);
}

static double convert_to_bins(const EdgeSeries *series, Time time)
{
    return (double)(CLAMP(time, series->begin, series->end) - series->begin) /
           (double)(series->end - series->begin) * series->bin_count;
}

static void add_to_bin(EdgeState *states, LinkAccumulator *accumulator, guint32 bin, double overlap,
                       const EdgeState *state)
{
    if (accumulator->bin != bin)
        *accumulator = (LinkAccumulator){.bin = bin};
    accumulator->sums.load += overlap * state->load;
    accumulator->sums.paused += overlap * state->paused;
    accumulator->sums.queue_bytes = state->queue_bytes;
    merge_maximum(&states[bin], &accumulator->sums);
}

/* A link of `edge` has `state` from `begin` to `end`. Its intervals must be in order of time. */
static void add_interval(EdgeSeries *series, guint32 edge, LinkAccumulator *accumulator, Time begin,
                         Time end, EdgeState state)
{
    double from = convert_to_bins(series, begin), to = convert_to_bins(series, end);
    if (from >= to)
        return;
    EdgeState *states = &series->states[(gsize)edge * series->bin_count];
    guint32 first = (guint32)from, last = (guint32)ceil(to) - 1;
    add_to_bin(states, accumulator, first, MIN(to, first + 1) - from, &state);
    for (guint32 bin = first + 1; bin < last; bin++)
        merge_maximum(&states[bin], &state);
    if (last > first)
        add_to_bin(states, accumulator, last, to - last, &state);
}

static void add_flow_samples(EdgeSeries *series, const NetworkDiagram *diagram)
{
    const LinkStats *stats = diagram->run->link_stats;
    g_autofree LinkAccumulator *accumulators = g_new0(LinkAccumulator, stats->link_count);
    g_autofree const LinkSample **previous_samples = g_new0(const LinkSample *, stats->link_count);
    for (guint i = 0; i < stats->samples->len; i++) {
        const LinkSample *sample = &g_array_index(stats->samples, LinkSample, i),
                         *previous = previous_samples[sample->link];
        if (previous != nullptr && previous->load > 0)
            add_interval(series, diagram->edge_indices[sample->link], &accumulators[sample->link],
                         previous->time, sample->time, (EdgeState){.load = previous->load});
        previous_samples[sample->link] = sample;
    }
}

static void add_port_samples(EdgeSeries *series, guint32 edge, const PortHistory *port)
{
    LinkAccumulator accumulator = {};
    for (guint32 i = 0; i + 1 < port->sample_count; i++) {
        const PortSample *sample = &port->samples[i];
        double duration = (double)MAX(sample[1].time - sample->time, 1);
        add_interval(series, edge, &accumulator, sample->time, sample[1].time,
                     (EdgeState){(double)sample->busy / duration, (double)sample->paused / duration,
                                 (double)sample->peak_queue_bytes});
    }
}

EdgeSeries *edge_series_new(const NetworkDiagram *diagram, const ViewWindow *window,
                            guint32 bin_count)
{
    gsize state_count = (gsize)diagram->edges->len * bin_count;
    EdgeSeries *series = g_malloc0(sizeof(EdgeSeries) + state_count * sizeof(EdgeState));
    series->bin_count = bin_count;
    series->end = link_stats_get_end(diagram->run);
    if (window != nullptr && window->is_set) {
        series->begin = window->from;
        series->end = MIN(series->end, window->to);
    }
    series->end = MAX(series->end, series->begin + 1);
    const PortStats *ports = run_get_port_stats(diagram->run);
    for (guint32 port = 0; ports != nullptr && port < ports->port_count; port++)
        add_port_samples(series, diagram->edge_indices[port], &ports->ports[port]);
    if (ports == nullptr)
        add_flow_samples(series, diagram);
    for (gsize i = 0; i < state_count; i++)
        merge_maximum(&series->maximum, &series->states[i]);
    return series;
}

double *diagram_sum_edge_bytes(const NetworkDiagram *diagram)
{
    const LinkStats *stats = diagram->run->link_stats;
    double *bytes = g_new0(double, diagram->edges->len);
    for (guint32 link = 0; link < stats->link_count; link++)
        if (diagram->edge_indices[link] != NO_EDGE)
            bytes[diagram->edge_indices[link]] += round(stats->totals[link].bytes);
    return bytes;
}

/* Contrast with the background rises with the load, so that the order needs no color vision. */
const char *load_class_get_color(int load_class, bool is_dark)
{
    static const char *const colors[LOAD_CLASS_COUNT][2] = {{"#f0c24b", "#7a62a8"},
                                                            {"#f29a38", "#b0599a"},
                                                            {"#e8662c", "#e5675f"},
                                                            {"#c92a3e", "#f99e3e"},
                                                            {"#7d1150", "#fde047"}};
    return colors[load_class][is_dark];
}

double select_load_scale(double max_load)
{
    double load = fmax(max_load, MIN_LOAD_SCALE), power = pow(10, floor(log10(load)));
    return fmin(power * (load <= power       ? 1
                         : load <= 2 * power ? 2
                         : load <= 5 * power ? 5
                                             : 10),
                1);
}
