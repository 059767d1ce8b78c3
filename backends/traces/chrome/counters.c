/* The counters of utilization and of ports. */
#include "backends/traces/chrome/writer.h"

#include "backends/io/escape.h"
#include "sim/analysis/link_stats.h"
#include "sim/models/network.h"

void chrome_add_utilization(ChromeWriter *writer, const Op *op)
{
    utilization_add_operation(&writer->task_utilization, op);
    utilization_add_operation(&writer->total_utilization, op);
}

/* `task` is NO_TASK for the mean over all tasks. */
static void write_utilization(ChromeWriter *writer, guint32 task, const Utilization *utilization)
{
    UtilizationSample samples[UTILIZATION_WINDOW_COUNT + 1];
    guint count = utilization_get_samples(utilization,
                                          task == NO_TASK ? writer->run->task_count : 1, samples);
    for (const UtilizationSample *sample = samples; sample < samples + count; sample++) {
        set_timestamp(writer, sample->ns);
        char *out = append_string(sink_reserve(writer->sink), EVENT_PREFIX);
        out = task == NO_TASK ? append_string(out, "Average")
                              : append_uint(append_string(out, "Core "), task);
        out = append_counter_prefix(out, writer, get_track(writer, TRACK_UTILIZATION, 0));
        end_counter(writer, append_thousandths(append_string(out, "Utilization(%)\":"),
                                               sample->millipercent));
    }
}

void chrome_write_task_utilization(ChromeWriter *writer, guint32 task)
{
    write_utilization(writer, task, &writer->task_utilization);
    writer->task_utilization = utilization_start(writer->run);
}

void chrome_write_mean_utilization(ChromeWriter *writer)
{
    write_utilization(writer, NO_TASK, &writer->total_utilization);
}

bool chrome_has_port_counters(const Run *run)
{
    return run->link_stats && run->link_stats->port_stats;
}

/* The PortSamples that start in one nanosecond, and the running totals. */
typedef struct {
    gint64 peak_queue_bytes;
    Time paused;
    gint64 mark_count, drop_count;
} PortCounter;

/* `name` is a JSON string without its closing quote. */
static void write_port_counter(const ChromeWriter *writer, const char *name,
                               const PortCounter *counter, Time duration)
{
    sink_puts(writer->sink, ",\n{\"name\":");
    sink_puts(writer->sink, name);
    char *out = append_counter_prefix(sink_reserve(writer->sink), writer,
                                      get_track(writer, TRACK_PORTS, 0));
    out = append_int(append_string(out, "Queue(B)\":"), counter->peak_queue_bytes);
    out = append_thousandths(append_string(out, ",\"Paused(%)\":"),
                             duration > 0 ? (TimeSum)counter->paused * 100'000 / duration : 0);
    out = append_int(append_string(out, ",\"Marks\":"), counter->mark_count);
    end_counter(writer, append_int(append_string(out, ",\"Drops\":"), counter->drop_count));
}

static void write_port(ChromeWriter *writer, guint32 link, const PortHistory *port)
{
    g_autofree char *link_name = network_format_link_name(writer->run->settings.network, link);
    g_autofree char *name = escape_json(link_name);
    name[strlen(name) - 1] = '\0';
    PortCounter counter = {};
    const PortSample *end = port->samples + port->sample_count;
    for (const PortSample *sample = port->samples; sample < end;) {
        Time begin = sample->time;
        set_timestamp(writer, time_to_ns(begin));
        counter.peak_queue_bytes = counter.paused = 0;
        for (; sample < end && time_to_ns(sample->time) == writer->now; sample++) {
            counter.peak_queue_bytes = MAX(counter.peak_queue_bytes, sample->peak_queue_bytes);
            counter.paused += sample->paused;
            counter.mark_count += sample->mark_count;
            counter.drop_count += sample->drop_count;
        }
        write_port_counter(writer, name, &counter, sample < end ? sample->time - begin : 0);
    }
    if (counter.peak_queue_bytes > 0) { /* the last sample shares its nanosecond with another */
        counter.peak_queue_bytes = 0;
        set_timestamp(writer, writer->now + 1);
        write_port_counter(writer, name, &counter, 0);
    }
}

void chrome_write_port_counters(ChromeWriter *writer)
{
    const PortStats *stats = writer->run->link_stats->port_stats;
    for (guint32 link = 0; link < stats->port_count && !writer->sink->failed; link++) {
        const PortTotals *totals = &stats->ports[link].totals;
        if (totals->peak_queue_bytes > 0 || totals->pause_count > 0 || totals->mark_count > 0 ||
            totals->drop_count > 0)
            write_port(writer, link, &stats->ports[link]);
    }
}
