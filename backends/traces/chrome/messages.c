/* Flows, and the counters of the rates of messages. The names of counters are those of msprof. */
#include "backends/traces/chrome/writer.h"

#include "sim/analysis/transfer_rates.h"
#include "sim/models/network.h"

static constexpr int NIC_PACKET_BYTES = 4096;

/* The sum of the rates through one direction of a device. */
typedef struct {
    ByteRate rates[2], written_rates[2]; /* by TransferEnd */
} DeviceRates;

/* With FEATURE_COUNTERS. A NIC has the index of the lowest task that uses it. */
typedef struct {
    DeviceRates pcie, nic;
    guint32 nic_task;
    bool is_queued;
} TaskDevices;

typedef struct {
    ChromeWriter *chrome;
    TaskDevices *devices;   /* by task; null without FEATURE_COUNTERS */
    guint32 *changed_tasks; /* those with `is_queued` */
    guint32 changed_count;
    double nic_bandwidth; /* bytes per second */
} MessageWriter;

/* msprof's MB is 2^20 bytes, and it rounds half to even. */
static char *append_megabytes_per_second(char *out, ByteRate rate)
{
    ByteRate scaled = rate * 1000;
    return append_thousandths(out, (scaled + (1 << 19) - 1 + (scaled >> 20 & 1)) >> 20);
}

static void write_rate(gpointer data, guint32 task, TransferEnd end, ByteRate rate)
{
    const ChromeWriter *writer = ((MessageWriter *)data)->chrome;
    char *out = append_string(sink_reserve(writer->sink),
                              end == TRANSFER_SENDER ? EVENT_PREFIX "Tx" : EVENT_PREFIX "Rx");
    out = append_counter_prefix(out, writer, task);
    out = append_string(out, end == TRANSFER_SENDER ? "Tx(MB/s)\":" : "Rx(MB/s)\":");
    end_counter(writer, append_megabytes_per_second(out, rate));
}

/* Counters with several series */

static bool update_written_rate(DeviceRates *device, TransferEnd end)
{
    bool has_changed = device->rates[end] != device->written_rates[end];
    device->written_rates[end] = device->rates[end];
    return has_changed;
}

static void write_pcie_counter(const ChromeWriter *writer, guint32 task, const DeviceRates *pcie)
{
    char *out = append_string(sink_reserve(writer->sink), EVENT_PREFIX "PCIe_post");
    out = append_string(append_counter_prefix(out, writer, task), "Tx\":");
    out = append_string(append_megabytes_per_second(out, pcie->rates[TRANSFER_SENDER]), ",\"Rx\":");
    end_counter(writer, append_megabytes_per_second(out, pcie->rates[TRANSFER_RECEIVER]));
}

/* `direction` is "Tx" or "Rx". */
static inline void write_nic_counter(const MessageWriter *messages, guint32 task,
                                     const char *direction, ByteRate rate)
{
    const ChromeWriter *writer = messages->chrome;
    TaskLocation location = node_layout_locate_task(writer->run->settings.nodes, task);
    char *out = append_string(sink_reserve(writer->sink), EVENT_PREFIX "Port ");
    out = append_string(append_string(append_uint(out, location.local_index), "/"), direction);
    out = append_counter_prefix(out, writer, get_track(writer, TRACK_NIC, location.node));
    out = append_string(append_string(out, direction), " Bandwidth Efficiency\":");
    out = append_thousandths(
        out, (gint64)MIN(1e18, (double)rate / messages->nic_bandwidth * 1000 + 0.5));
    out = append_string(append_string(append_string(out, ",\""), direction), " Packets\":");
    out = append_thousandths(out, rate * 1000 / NIC_PACKET_BYTES);
    out = append_string(append_string(append_string(out, ",\""), direction), " Error Rate\":0,\"");
    end_counter(writer, append_string(append_string(out, direction), " Dropped Rate\":0"));
}

static void write_changed_devices(MessageWriter *messages)
{
    for (guint32 i = 0; i < messages->changed_count; i++) {
        guint32 task = messages->changed_tasks[i];
        TaskDevices *devices = &messages->devices[task];
        devices->is_queued = false;
        bool has_send_change = update_written_rate(&devices->pcie, TRANSFER_SENDER);
        if (update_written_rate(&devices->pcie, TRANSFER_RECEIVER) || has_send_change)
            write_pcie_counter(messages->chrome, task, &devices->pcie);
        if (update_written_rate(&devices->nic, TRANSFER_SENDER))
            write_nic_counter(messages, task, "Tx", devices->nic.rates[TRANSFER_SENDER]);
        if (update_written_rate(&devices->nic, TRANSFER_RECEIVER))
            write_nic_counter(messages, task, "Rx", devices->nic.rates[TRANSFER_RECEIVER]);
    }
    messages->changed_count = 0;
}

static TaskDevices *mark_devices_changed(MessageWriter *messages, guint32 task)
{
    TaskDevices *devices = &messages->devices[task];
    if (!devices->is_queued)
        messages->changed_tasks[messages->changed_count++] = task;
    devices->is_queued = true;
    return devices;
}

static void add_device_rates(MessageWriter *messages, const Transfer *transfer, ByteRate rate)
{
    const InstrumentModel *model = messages->chrome->model;
    bool crosses_nodes = instrument_get_node(model, transfer->tasks[TRANSFER_SENDER]) !=
                         instrument_get_node(model, transfer->tasks[TRANSFER_RECEIVER]);
    for (TransferEnd end = TRANSFER_SENDER; end <= TRANSFER_RECEIVER; end++) {
        TaskDevices *devices = mark_devices_changed(messages, transfer->tasks[end]);
        devices->pcie.rates[end] += rate;
        if (crosses_nodes)
            mark_devices_changed(messages, devices->nic_task)->nic.rates[end] += rate;
    }
}

/* A model without links has a time per byte, which may be 0. */
static double get_nic_bandwidth(const Network *network)
{
    const Machine *machine = network_get_machine(network);
    if (machine)
        return machine->default_link.bandwidth;
    double byte_time = network_get_linear_costs(network).byte_time;
    return byte_time > 0 ? (double)TIME_S / byte_time : G_MAXDOUBLE;
}

static TaskDevices *create_devices(const Run *run)
{
    const NodeLayout *nodes = run->settings.nodes;
    TaskDevices *devices = g_new0(TaskDevices, run->task_count);
    for (guint32 task = 0; task < run->task_count; task++) {
        TaskLocation location = node_layout_locate_task(nodes, task);
        guint32 count = 0;
        devices[task].nic_task =
            nodes ? node_layout_get_tasks(nodes, location.node,
                                          &count)[location.local_index % nodes->nic_count]
                  : task;
    }
    return devices;
}

/* Flows */

/* A flow binds to a dedicated instant event: at the boundary between two operations, viewers
 * disagree on which slice encloses it. */
static void write_flow_endpoint(gpointer data, const Transfer *transfer, TransferEnd end)
{
    MessageWriter *messages = data;
    ChromeWriter *writer = messages->chrome;
    guint32 task = transfer->tasks[end];
    guint64 track = get_track(writer, TRACK_MESSAGES, task);
    writer->has_zero_duration_flow |= transfer->duration == 0;
    char *out = append_string(sink_reserve(writer->sink), EVENT_PREFIX);
    out = append_string(out, end == TRANSFER_SENDER ? "depart" : "arrive");
    out = append_string(out, "\",\"cat\":\"msg\",\"ph\":\"I\"");
    out = append_thread_and_timestamp(out, writer, task, track);
    out = append_int(append_string(out, ",\"args\":{\"bytes\":"), transfer->bytes);

    out = append_string(out, "}}" EVENT_PREFIX "msg\",\"cat\":\"msg\",\"ph\":");
    out = end == TRANSFER_SENDER ? append_string(out, "\"s\"")
                                 : append_string(out, "\"f\",\"bp\":\"e\"");
    out = append_int(append_string(out, ",\"id\":"), transfer->id);
    out = append_thread_and_timestamp(out, writer, task, track);
    sink_commit(writer->sink, append_string(out, "}"));
    if (messages->devices)
        add_device_rates(messages, transfer,
                         end == TRANSFER_SENDER ? transfer->rate : -transfer->rate);
}

static bool advance_time(gpointer data, guint64 ns)
{
    MessageWriter *messages = data;
    if (messages->changed_count > 0)
        write_changed_devices(messages);
    set_timestamp(messages->chrome, ns);
    return !messages->chrome->sink->failed;
}

void chrome_write_messages(ChromeWriter *writer)
{
    static const TransferObserver observer = {advance_time, write_flow_endpoint, write_rate};
    const Run *run = writer->run;
    bool has_devices = chrome_has_feature(writer, FEATURE_COUNTERS);
    g_autofree TaskDevices *devices = has_devices ? create_devices(run) : nullptr;
    g_autofree guint32 *changed_tasks = has_devices ? g_new(guint32, run->task_count) : nullptr;
    MessageWriter messages = {
        .chrome = writer,
        .devices = devices,
        .changed_tasks = changed_tasks,
        .nic_bandwidth = get_nic_bandwidth(run->settings.network),
    };
    replay_transfers(run, &observer, &messages);
    if (has_devices)
        write_changed_devices(&messages);
}
