#include "sim/analysis/port_stats.h"

#include "sim/analysis/critical_path.h"
#include "sim/analysis/link_stats.h"

/* Of the highest score. It omits ports that only ever hold the packet that they send. */
static constexpr double MIN_RELATIVE_SCORE = 0.05;

void port_stats_free(PortStats *stats)
{
    if (stats == nullptr)
        return;
    for (guint32 port = 0; port < stats->port_count; port++)
        g_free(stats->ports[port].samples);
    g_free(stats->ports);
    g_free(stats);
}

const PortStats *run_get_port_stats(const Run *run)
{
    return run->link_stats != nullptr ? run->link_stats->port_stats : nullptr;
}

static double compute_fraction(gint64 value, gint64 total)
{
    return value > 0 ? (double)value / (double)total : 0;
}

static int compare_by_score_descending(gconstpointer first, gconstpointer second, gpointer data)
{
    const double *scores = data;
    double a = scores[*(const guint32 *)first], b = scores[*(const guint32 *)second];
    return (a < b) - (a > b);
}

GArray *port_stats_rank_ports(const Run *run)
{
    GArray *ports = g_array_new(false, false, sizeof(guint32));
    const PortStats *stats = run_get_port_stats(run);
    if (stats == nullptr)
        return ports;
    g_autofree double *scores = g_new0(double, stats->port_count);
    const PathLinkTotals *path_links = run->analysis->links;
    for (guint32 i = 0; i < run->analysis->link_count; i++)
        if (path_links[i].link < stats->port_count)
            scores[path_links[i].link] = compute_fraction(path_links[i].sum, path_links[0].sum);
    for (guint32 port = 0; port < stats->port_count; port++) {
        const PortTotals *totals = &stats->ports[port].totals;
        double score = compute_fraction(totals->peak_queue_bytes, stats->totals.peak_queue_bytes) +
                       compute_fraction(totals->paused, run->link_stats->last_sample_time) +
                       compute_fraction(totals->mark_count, stats->totals.mark_count) +
                       compute_fraction(totals->drop_count, stats->totals.drop_count);
        scores[port] += score;
        if (score > 0)
            g_array_append_val(ports, port);
    }
    g_array_sort_with_data(ports, compare_by_score_descending, scores); /* stable */
    guint count = 0;
    while (count < ports->len && scores[g_array_index(ports, guint32, count)] >=
                                     MIN_RELATIVE_SCORE * scores[g_array_index(ports, guint32, 0)])
        count++;
    g_array_set_size(ports, count);
    return ports;
}

/* Adds the part of the sample, of length `duration`, that covers the fraction `overlap` of a bin.
 * Marks and drops are counted in the sample's first bin. */
static double add_to_bin(double value, const PortSample *sample, PortSeries series, Time duration,
                         double overlap, bool is_first_bin)
{
    switch (series) {
    case PORT_SERIES_QUEUE_BYTES:
        return MAX(value, (double)sample->peak_queue_bytes);
    case PORT_SERIES_PAUSED:
        return value + overlap * compute_fraction(sample->paused, duration);
    case PORT_SERIES_MARKS:
        return value + (is_first_bin ? sample->mark_count : 0);
    case PORT_SERIES_DROPS:
        return value + (is_first_bin ? sample->drop_count : 0);
    case PORT_SERIES_LOAD:
        return value + overlap * compute_fraction(sample->busy, duration);
    default:
        return MAX(value, sample->peak_flows);
    }
}

void port_history_fill_bins(const PortHistory *history, PortSeries series, Time end,
                            guint bin_count, double *values)
{
    for (guint bin = 0; bin < bin_count; bin++)
        values[bin] = 0;
    double bins_per_ps = bin_count / (double)MAX(end, 1);
    for (guint32 i = 0; i + 1 < history->sample_count; i++) {
        const PortSample *sample = &history->samples[i];
        Time duration = sample[1].time - sample->time;
        double from = (double)sample->time * bins_per_ps, to = (double)sample[1].time * bins_per_ps;
        guint first_bin = (guint)MIN(from, bin_count - 1);
        for (guint bin = first_bin; bin < bin_count && (bin < to || bin == first_bin); bin++)
            values[bin] = add_to_bin(values[bin], sample, series, duration,
                                     MAX(MIN(to, bin + 1) - MAX(from, bin), 0), bin == first_bin);
    }
}
