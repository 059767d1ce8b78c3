#include "backends/reports/stats_network.h"

#include "backends/io/escape.h"
#include "base/units.h"
#include "sim/analysis/link_stats.h"
#include "sim/models/network.h"

#include <math.h>
#include <string.h>

static constexpr int MAX_LISTED_LINKS = 5;
static constexpr int MAX_LISTED_PORTS = 6;
static constexpr int TIME_BIN_COUNT = 64;

char *stats_format_link_name(const Run *run, guint32 link)
{
    g_autofree char *name = network_format_link_name(run->settings.network, link);
    return escape_line(name);
}

void stats_write_links(Sink *sink, const Run *run)
{
    g_autoptr(GArray) links = link_stats_rank_links(run);
    if (links->len == 0)
        return;
    Time end = link_stats_get_end(run);
    sink_printf(sink, "\nBusiest links, of %s used", units_format_count(links->len).text);
    if (end > run->end)
        sink_printf(sink, ", until the last transfer ends at %s", units_format_time(end).text);
    bool has_mixed_bandwidths = link_stats_has_mixed_bandwidths(run, links);
    sink_puts(sink, has_mixed_bandwidths ? "\n    bandwidth    load" : "\n");
    sink_printf(sink, "  %11s %7s %7s %6s\n", "carried", "busy", "shared", "flows");
    for (guint i = 0; i < MIN(links->len, MAX_LISTED_LINKS); i++) {
        guint32 link = g_array_index(links, guint32, i);
        const LinkTotals *totals = &run->link_stats->totals[link];
        g_autofree char *name = stats_format_link_name(run, link);
        if (has_mixed_bandwidths)
            sink_printf(sink, "  %11s %6.1f%%",
                        units_format_rate(machine_get_link(run->machine, link)->bandwidth).text,
                        100 * link_stats_get_mean_load(run, link));
        sink_printf(sink, "  %11s %6.1f%% %6.1f%% %6u  %s\n",
                    units_format_bytes(llround(totals->bytes)).text,
                    compute_percentage(totals->busy, end), compute_percentage(totals->shared, end),
                    totals->peak_flows, name);
    }
}

/* Writes ", 3 drops". */
static void write_count(Sink *sink, gint64 count, const char *noun)
{
    sink_printf(sink, ", %s %s%s", units_format_count(count).text, noun, count == 1 ? "" : "s");
}

void stats_write_packet_totals(Sink *sink, const Run *run)
{
    const PortStats *stats = run_get_port_stats(run);
    if (stats == nullptr)
        return;
    sink_printf(sink, "Packets      %s hops", units_format_count(stats->totals.hop_count).text);
    write_count(sink, stats->totals.pause_count, "pause");
    write_count(sink, stats->totals.mark_count, "mark");
    write_count(sink, stats->totals.drop_count, "drop");
    sink_printf(sink, "; peak queue %s\n", units_format_bytes(stats->totals.peak_queue_bytes).text);
}

/* Writes a character for each time bin, unless all are 0. The last level stands for `full_scale`,
 * or for the largest value if that is 0. */
static void write_series(Sink *sink, const Run *run, const PortHistory *history, PortSeries series,
                         const char *label, double full_scale)
{
    static const char levels[] = " .:-=+*#";
    double values[TIME_BIN_COUNT], max_value = 0;
    port_history_fill_bins(history, series, run->link_stats->last_sample_time, TIME_BIN_COUNT,
                           values);
    for (gsize bin = 0; bin < TIME_BIN_COUNT; bin++)
        max_value = MAX(max_value, values[bin]);
    if (max_value <= 0)
        return;
    char row[TIME_BIN_COUNT + 1] = {};
    for (gsize bin = 0; bin < TIME_BIN_COUNT; bin++) {
        double fraction = values[bin] / MAX(full_scale, max_value);
        row[bin] = levels[(gsize)ceil(fraction * (double)(strlen(levels) - 1))];
    }
    sink_printf(sink, "    %-6s |%s|\n", label, row);
}

static void write_port(Sink *sink, const Run *run, guint32 port)
{
    const PortHistory *history = &run_get_port_stats(run)->ports[port];
    const PortTotals *totals = &history->totals;
    g_autofree char *name = stats_format_link_name(run, port);
    sink_printf(sink, "  %s", name);
    if (totals->peak_queue_bytes > 0)
        sink_printf(sink, ", peak queue %s", units_format_bytes(totals->peak_queue_bytes).text);
    if (totals->pause_count > 0) {
        write_count(sink, totals->pause_count, "pause");
        sink_printf(sink, " for %s", units_format_time(totals->paused).text);
    }
    if (totals->mark_count > 0)
        write_count(sink, totals->mark_count, "mark");
    if (totals->drop_count > 0)
        write_count(sink, totals->drop_count, "drop");
    sink_puts(sink, "\n");
    write_series(sink, run, history, PORT_SERIES_QUEUE_BYTES, "queue",
                 (double)run_get_port_stats(run)->totals.peak_queue_bytes);
    write_series(sink, run, history, PORT_SERIES_PAUSED, "paused", 1);
    write_series(sink, run, history, PORT_SERIES_MARKS, "marks", 0);
    write_series(sink, run, history, PORT_SERIES_DROPS, "drops", 0);
}

void stats_write_ports(Sink *sink, const Run *run)
{
    g_autoptr(GArray) ports = port_stats_rank_ports(run);
    if (ports->len == 0)
        return;
    sink_printf(sink, "\nMost congested ports, from 0 to %s (. is low, # is high)\n",
                units_format_time(run->link_stats->last_sample_time).text);
    for (guint i = 0; i < MIN(ports->len, MAX_LISTED_PORTS); i++)
        write_port(sink, run, g_array_index(ports, guint32, i));
    if (ports->len > MAX_LISTED_PORTS)
        sink_printf(sink, "  ... and %s more (--backend=analysis has all)\n",
                    units_format_count(ports->len - MAX_LISTED_PORTS).text);
}
