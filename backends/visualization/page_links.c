#include "backends/visualization/page_json.h"
#include "sim/analysis/link_stats.h"

#include <math.h>

static constexpr int MAX_LINKS = 12;
static constexpr int TIME_BIN_COUNT = 400;
static constexpr int LINK_BYTES = 2500;
static constexpr int PORT_BYTES = 4000;

/* One link's mean load and mean flow count in each time bin. */
typedef struct {
    guint32 link;
    LinkSample latest_sample;
    double loads[TIME_BIN_COUNT], flow_counts[TIME_BIN_COUNT];
} LinkHistory;

/* The values of `latest_sample` apply until the time of `sample`. */
static void add_sample(LinkHistory *history, const LinkSample *sample, Time duration)
{
    double begin = (double)history->latest_sample.time / (double)duration * TIME_BIN_COUNT;
    double end = MIN((double)sample->time / (double)duration, 1) * TIME_BIN_COUNT;
    for (int bin = (int)MIN(begin, TIME_BIN_COUNT); bin < end; bin++) {
        double overlap = MIN(end, bin + 1) - MAX(begin, bin);
        history->loads[bin] += overlap * history->latest_sample.load;
        history->flow_counts[bin] += overlap * history->latest_sample.flow_count;
    }
    history->latest_sample = *sample;
}

/* Rounds to hundredths. */
static void write_bins(JsonWriter *json, const char *key, const double *values, gsize count)
{
    json_begin_array(json, key);
    for (gsize bin = 0; bin < count; bin++)
        page_write_real(json, nullptr, round(values[bin] * 100) / 100);
    json_end_array(json);
}

static void write_link(JsonWriter *json, const Run *run, const LinkHistory *history)
{
    const LinkTotals *totals = &run->link_stats->totals[history->link];
    json_begin_object(json, nullptr);
    page_write_link_name(json, "name", run, history->link);
    page_write_real(json, "bytes", round(totals->bytes));
    page_write_real(json, "bandwidth", machine_get_link(run->machine, history->link)->bandwidth);
    json_write_time(json, "busyTime", totals->busy);
    json_write_time(json, "sharedTime", totals->shared);
    json_write_int(json, "peakFlowCount", totals->peak_flows);
    write_bins(json, "loads", history->loads, TIME_BIN_COUNT);
    write_bins(json, "flowCounts", history->flow_counts, TIME_BIN_COUNT);
    json_end_object(json);
}

static void write_loads(JsonWriter *json, const Run *run, gint64 max_list_bytes)
{
    g_autoptr(GArray) links = link_stats_rank_links(run);
    guint listed_count =
        (guint)MIN(links->len, page_limit_count(MAX_LINKS, max_list_bytes, LINK_BYTES));
    Time end = link_stats_get_end(run);
    g_autofree LinkHistory *histories = g_new0(LinkHistory, MAX_LINKS);
    for (guint i = 0; i < listed_count; i++) {
        histories[i].link = g_array_index(links, guint32, i);
        if (run_get_port_stats(run) == nullptr)
            continue;
        const PortHistory *port = &run_get_port_stats(run)->ports[histories[i].link];
        port_history_fill_bins(port, PORT_SERIES_LOAD, end, TIME_BIN_COUNT, histories[i].loads);
        port_history_fill_bins(port, PORT_SERIES_FLOWS, end, TIME_BIN_COUNT,
                               histories[i].flow_counts);
    }
    for (guint i = 0; listed_count > 0 && i < run->link_stats->samples->len; i++) {
        const LinkSample *sample = &g_array_index(run->link_stats->samples, LinkSample, i);
        for (LinkHistory *history = histories; history < histories + listed_count; history++)
            if (history->link == sample->link)
                add_sample(history, sample, MAX(end, 1));
    }
    json_write_int(json, "usedLinkCount", links->len);
    json_write_bool(json, "hasMixedBandwidths", link_stats_has_mixed_bandwidths(run, links));
    page_begin_long_array(json, "links");
    for (guint i = 0; i < listed_count; i++)
        write_link(json, run, &histories[i]);
    json_end_array(json);
}

static void write_port_totals(JsonWriter *json, const PortTotals *totals)
{
    json_write_int(json, "hopCount", totals->hop_count);
    json_write_int(json, "pauseCount", totals->pause_count);
    json_write_int(json, "markCount", totals->mark_count);
    json_write_int(json, "dropCount", totals->drop_count);
    json_write_int(json, "peakQueueBytes", totals->peak_queue_bytes);
    json_write_time(json, "pausedTime", totals->paused);
}

static void write_port(JsonWriter *json, const Run *run, guint32 port)
{
    const PortHistory *history = &run_get_port_stats(run)->ports[port];
    const struct {
        const char *key;
        PortSeries series;
        gint64 total;
    } columns[] = {
        {"queueBytes", PORT_SERIES_QUEUE_BYTES, history->totals.peak_queue_bytes},
        {"paused", PORT_SERIES_PAUSED, history->totals.paused},
        {"marks", PORT_SERIES_MARKS, history->totals.mark_count},
        {"drops", PORT_SERIES_DROPS, history->totals.drop_count},
    };
    json_begin_object(json, nullptr);
    page_write_link_name(json, "name", run, port);
    write_port_totals(json, &history->totals);
    for (gsize i = 0; i < G_N_ELEMENTS(columns); i++) {
        double values[TIME_BIN_COUNT];
        port_history_fill_bins(history, columns[i].series, link_stats_get_end(run), TIME_BIN_COUNT,
                               values);
        write_bins(json, columns[i].key, values, columns[i].total > 0 ? TIME_BIN_COUNT : 0);
    }
    json_end_object(json);
}

static void write_ports(JsonWriter *json, const Run *run, gint64 max_list_bytes)
{
    if (run_get_port_stats(run) != nullptr) {
        json_begin_object(json, "packets");
        write_port_totals(json, &run_get_port_stats(run)->totals);
        json_end_object(json);
    }
    g_autoptr(GArray) ports = port_stats_rank_ports(run);
    json_write_int(json, "portCount", ports->len);
    page_begin_long_array(json, "ports");
    for (guint i = 0; i < MIN(ports->len, page_limit_count(MAX_LINKS, max_list_bytes, PORT_BYTES));
         i++)
        write_port(json, run, g_array_index(ports, guint32, i));
    json_end_array(json);
}

void page_write_links(JsonWriter *json, const Run *run, gint64 max_list_bytes)
{
    json_write_time(json, "linksEnd", link_stats_get_end(run));
    json_write_int(json, "linkBinCount", TIME_BIN_COUNT);
    write_loads(json, run, max_list_bytes);
    write_ports(json, run, max_list_bytes);
}
