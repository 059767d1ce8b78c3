#include "sim/analysis/link_stats.h"

#include <math.h>

LinkStats *link_stats_new(guint32 link_count)
{
    LinkStats *stats = g_new(LinkStats, 1);
    *stats = (LinkStats){.link_count = link_count,
                         .totals = g_new0(LinkTotals, link_count),
                         .samples = g_array_new(false, false, sizeof(LinkSample))};
    return stats;
}

void link_stats_free(LinkStats *stats)
{
    if (!stats)
        return;
    g_free(stats->totals);
    g_array_unref(stats->samples);
    port_stats_free(stats->port_stats);
    g_clear_pointer(&stats->route_log, route_log_free);
    g_free(stats);
}

Time link_stats_get_end(const Run *run)
{
    return run->link_stats != nullptr ? MAX(run->end, run->link_stats->last_sample_time) : run->end;
}

double link_stats_get_mean_load(const Run *run, guint32 link)
{
    double capacity = machine_get_link(run->machine, link)->bandwidth *
                      (double)MAX(link_stats_get_end(run), 1) / TIME_S;
    /* Equal byte counts may differ by a rounding error. */
    return round(run->link_stats->totals[link].bytes) / capacity;
}

bool link_stats_has_mixed_bandwidths(const Run *run, const GArray *links)
{
    for (guint i = 1; i < links->len; i++)
        if (islessgreater(
                machine_get_link(run->machine, g_array_index(links, guint32, i))->bandwidth,
                machine_get_link(run->machine, g_array_index(links, guint32, 0))->bandwidth))
            return true;
    return false;
}

static int compare_by_load_descending(gconstpointer first, gconstpointer second, gpointer run)
{
    double a = link_stats_get_mean_load(run, *(const guint32 *)first);
    double b = link_stats_get_mean_load(run, *(const guint32 *)second);
    return (a < b) - (a > b);
}

GArray *link_stats_rank_links(const Run *run)
{
    GArray *links = g_array_new(false, false, sizeof(guint32));
    const LinkStats *stats = run->link_stats;
    if (stats == nullptr)
        return links;
    for (guint32 link = 0; link < stats->link_count; link++)
        if (stats->totals[link].peak_flows > 0)
            g_array_append_val(links, link);
    g_array_sort_with_data(links, compare_by_load_descending, (gpointer)run); /* stable */
    return links;
}
