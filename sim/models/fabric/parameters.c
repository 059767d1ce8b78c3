/* The keys of --network=TOPOLOGY. */
#include "sim/models/fabric/parameters.h"

#include "sim/models/flow/flow_transport.h"
#include "sim/models/packet/packet_limit.h"
#include "sim/models/packet/packet_transport.h"

#include <math.h>

static const FabricParameters defaults = {
    .machine.default_link = {.bandwidth = 1e9, .latency = 500 * TIME_NS},
    .transport = CHOICE_NOT_GIVEN,
    .packets = {.flow_control = CHOICE_NOT_GIVEN, .congestion_control = CHOICE_NOT_GIVEN},
    .eager_threshold = 65536,
    .eager_buffer = 1 << 20,
    .header = -1, /* not given */
};

static const char *const sharing_names[] = {"fair", "hops", nullptr};
static const char *const routing_names[] = {"static", "ecmp", "adaptive", "spray", nullptr};
static const char *const transport_names[] = {"flow", "packet", nullptr};

static bool parse_graph_file(const SuboptionSpec *, const char *path, gpointer field,
                             GError **error)
{
    Graph **graph = field;
    g_autoptr(Source) source = source_load(path, error);
    *graph = source != nullptr ? graph_parse(source, error) : nullptr;
    return *graph != nullptr;
}

/* "4", or "4:1". */
static bool parse_ratio(const SuboptionSpec *spec, const char *text, gpointer field, GError **error)
{
    g_autofree char *number =
        g_strndup(text, strlen(text) - (g_str_has_suffix(text, ":1") ? 2 : 0));
    return suboption_parse_factor(spec, number, field, error);
}

#define FIELD(name) offsetof(FabricParameters, name)

static const SuboptionSpec fabric_keys[] = {
    {"shape", suboption_parse_shape, FIELD(machine.topology.shape), nullptr},
    {"bandwidth", suboption_parse_rate, FIELD(machine.default_link.bandwidth), nullptr},
    {"latency", suboption_parse_time, FIELD(machine.default_link.latency), nullptr},
    {"eager", suboption_parse_bytes, FIELD(eager_threshold), nullptr},
    {"eager-buffer", suboption_parse_bytes, FIELD(eager_buffer), nullptr},
    {"header", suboption_parse_bytes, FIELD(header), nullptr},
    {"sharing", suboption_parse_choice, FIELD(sharing), sharing_names},
    {"routing", suboption_parse_choice, FIELD(machine.routing), routing_names},
    {"oversubscription", parse_ratio, FIELD(machine.topology.oversubscription), nullptr},
    {"rails", suboption_parse_flag, FIELD(machine.topology.has_rails), nullptr},
    {"file", parse_graph_file, FIELD(machine.topology.graph), nullptr},
    {"overhead", suboption_parse_time, FIELD(overhead), nullptr},
    {"copy-bandwidth", suboption_parse_rate, FIELD(copy_bandwidth), nullptr},
    {"handshake", suboption_parse_time, FIELD(handshake), nullptr},
    {"model", suboption_parse_choice, FIELD(transport), transport_names},
    {"mtu", suboption_parse_mtu, FIELD(packets.mtu), nullptr},
    {"flow-control", suboption_parse_choice, FIELD(packets.flow_control), flow_control_names},
    {"xoff", suboption_parse_positive_bytes, FIELD(packets.xoff), nullptr},
    {"xon", suboption_parse_positive_bytes, FIELD(packets.xon), nullptr},
    {"buffer", suboption_parse_positive_bytes, FIELD(packets.buffer), nullptr},
    {"rto", suboption_parse_timeout, FIELD(packets.rto), nullptr},
    {"congestion-control", suboption_parse_choice, FIELD(packets.congestion_control),
     congestion_control_names},
    {"window", suboption_parse_packet_count, FIELD(packets.window), nullptr},
    {"ecn", suboption_parse_packet_count, FIELD(packets.ecn), nullptr},
    {},
};

static void clear_parameters(gpointer parameters)
{
    machine_clear(&((FabricParameters *)parameters)->machine);
}

/* A stated model=flow accepts the keys of packets, so that a sweep can vary the model. */
static bool finish_flow_parameters(FabricParameters *fabric, GError **error)
{
    const char *key = packet_parameters_find_given_key(&fabric->packets);
    if (key != nullptr && fabric->transport == CHOICE_NOT_GIVEN)
        return set_usage_error(error, "%s needs model=packet", key);
    if (fabric->machine.routing == ROUTING_SPRAY)
        return set_usage_error(error, "routing=spray needs model=packet");
    fabric->transport = TRANSPORT_FLOW;
    fabric->header = MAX(fabric->header, 0);
    return true;
}

static bool finish_transport_parameters(FabricParameters *fabric, GError **error)
{
    if (fabric->transport != TRANSPORT_PACKET)
        return finish_flow_parameters(fabric, error);
    if (fabric->sharing == SHARING_HOPS)
        return set_usage_error(error, "sharing=hops needs model=flow");
    if (!packet_parameters_finish(&fabric->packets, fabric->header, error))
        return false;
    fabric->header = fabric->packets.header;
    return true;
}

static bool parse_parameters(guint name_index, const char *text, guint32 task_count,
                             const NodeLayout *nodes, gpointer *parameters, GError **error)
{
    FabricParameters parsed = defaults;
    parsed.machine.topology.kind = name_index;
    g_autofree char *noun = g_strconcat(topology_get_name(name_index), " key", nullptr);
    if (!suboptions_parse(text, noun, fabric_keys, &parsed, error) ||
        !finish_transport_parameters(&parsed, error) ||
        !machine_init(&parsed.machine, task_count, nodes, error)) {
        clear_parameters(&parsed);
        return false;
    }
    *parameters = g_memdup2(&parsed, sizeof parsed);
    return true;
}

static void describe_machine(const Machine *machine, GString *text)
{
    const Topology *topology = &machine->topology;
    if (topology->graph != nullptr) {
        g_string_append_printf(text, ",file=%s", topology->graph->path);
    } else {
        g_autofree char *shape = shape_format(&topology->shape, 'x');
        g_string_append_printf(text, ",shape=%s%s", shape, topology->has_rails ? ",rails=1" : "");
    }
    if (machine->routing != ROUTING_STATIC)
        g_string_append_printf(text, ",routing=%s", routing_names[machine->routing]);
    suboption_append_rate(text, "bandwidth", machine->default_link.bandwidth);
    suboption_append_time(text, "latency", machine->default_link.latency);
    g_string_append(text, "ns");
}

/* Leaves out the costs that are 0. */
static void describe_message_costs(const FabricParameters *fabric, GString *text)
{
    if (fabric->overhead > 0) {
        suboption_append_time(text, "overhead", fabric->overhead);
        g_string_append(text, "ns");
    }
    if (fabric->copy_bandwidth > 0)
        suboption_append_rate(text, "copy-bandwidth", fabric->copy_bandwidth);
    if (fabric->handshake > 0) {
        suboption_append_time(text, "handshake", fabric->handshake);
        g_string_append(text, "ns");
    }
}

static void describe_parameters(gconstpointer parameters, GString *text)
{
    const FabricParameters *fabric = parameters;
    describe_machine(&fabric->machine, text);
    g_string_append_printf(text, ",eager=%" G_GINT64_FORMAT ",header=%" G_GINT64_FORMAT,
                           fabric->eager_threshold, fabric->header);
    if (fabric->transport == TRANSPORT_PACKET) {
        g_string_append(text, ",model=packet");
        packet_parameters_describe(&fabric->packets, text);
    } else {
        g_string_append_printf(text, ",sharing=%s", sharing_names[fabric->sharing]);
    }
    if (fabric->sharing != SHARING_HOPS)
        g_string_append_printf(text, ",eager-buffer=%" G_GINT64_FORMAT, fabric->eager_buffer);
    describe_message_costs(fabric, text);
}

/* With unequal links, the least latency and the highest bandwidth of any, which no route beats. */
static LinearCosts get_best_costs(const FabricParameters *fabric, guint32 first_link,
                                  guint32 end_link, double hop_count)
{
    double latency = INFINITY, bandwidth = 0;
    for (guint32 link = first_link; link < end_link; link++) {
        const LinkProperties *properties = machine_get_link(&fabric->machine, link);
        latency = MIN(latency, (double)properties->latency * hop_count);
        bandwidth = MAX(bandwidth, properties->bandwidth);
    }
    double byte_time = (double)TIME_S / bandwidth, header_time = (double)fabric->header * byte_time;
    double overhead = (double)fabric->overhead;
    return (LinearCosts){latency + header_time + 2 * overhead, MAX(header_time, overhead),
                         byte_time};
}

static LinearCosts get_linear_costs(gconstpointer parameters)
{
    const FabricParameters *fabric = parameters;
    const Topology *topology = &fabric->machine.topology;
    double hop_count = 1;
    if (topology->graph == nullptr) {
        g_autofree guint32 *route = g_new(guint32, topology->max_hop_count);
        hop_count =
            topology->endpoint_count > 1 ? topology_compute_static_route(topology, 0, 1, route) : 0;
    }
    return get_best_costs(fabric, 0, fabric->machine.links != nullptr ? topology->link_count : 1,
                          hop_count);
}

static LinearCosts get_node_costs(gconstpointer parameters)
{
    const Machine *machine = &((const FabricParameters *)parameters)->machine;
    if (machine->link_count == machine->topology.link_count)
        return get_linear_costs(parameters);
    return get_best_costs(parameters, machine->topology.link_count, machine->link_count, 2);
}

static bool uses_packets(const FabricParameters *fabric, const Settings *settings)
{
    return fabric->transport == TRANSPORT_PACKET && !settings->allows_approximation;
}

Transport *transport_new(const FabricParameters *parameters, const Settings *settings, Model *model)
{
    return uses_packets(parameters, settings) ? packet_transport_new(parameters, settings, model)
                                              : flow_transport_new(parameters, settings, model);
}

static bool check_schedule(gconstpointer parameters, const Schedule *schedule,
                           const Settings *settings, GError **error)
{
    const FabricParameters *fabric = parameters;
    return !uses_packets(fabric, settings) ||
           check_packet_count(&fabric->packets, schedule, settings->max_events, error);
}

const ModelType fabric_model_type = {
    .is_physical = true,
    .get_name = topology_get_name,
    .parse = parse_parameters,
    .clear_parameters = clear_parameters,
    .describe = describe_parameters,
    .get_linear_costs = get_linear_costs,
    .get_node_costs = get_node_costs,
    .check_schedule = check_schedule,
    .create = protocol_model_new,
};
