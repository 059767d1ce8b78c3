#include "sim/models/packet/parameters.h"

#include "base/units.h"

/* For `mtu` and `header`, so that their sum fits in 32 bits. */
static constexpr gint64 MAX_PACKET_PART_BYTES = 1 << 30;

static constexpr guint32 DEFAULT_MTU = 4096;
static constexpr guint32 DEFAULT_HEADER = 64;
static constexpr gint64 DEFAULT_XOFF = 64 << 10;
static constexpr gint64 DEFAULT_XON = 48 << 10;
static constexpr Time DEFAULT_RTO = 100 * TIME_US;
static constexpr guint32 DEFAULT_FIXED_WINDOW = 64;
static constexpr guint32 DEFAULT_INITIAL_WINDOW = 10; /* RFC 6928 */
static constexpr guint32 DEFAULT_ECN = 20;

const char *const flow_control_names[] = {"pause", "none", nullptr};
const char *const congestion_control_names[] = {"none", "window", "dctcp", nullptr};

bool suboption_parse_positive_bytes(const SuboptionSpec *spec, const char *text, gpointer field,
                                    GError **error)
{
    return suboption_parse_bytes(spec, text, field, error) &&
           (*(gint64 *)field > 0 || set_usage_error(error, "must be at least 1 byte"));
}

bool suboption_parse_mtu(const SuboptionSpec *spec, const char *text, gpointer field,
                         GError **error)
{
    gint64 bytes;
    if (!suboption_parse_positive_bytes(spec, text, &bytes, error))
        return false;
    *(guint32 *)field = (guint32)bytes;
    return bytes <= MAX_PACKET_PART_BYTES || set_usage_error(error, "must be at most 1 GiB");
}

bool suboption_parse_timeout(const SuboptionSpec *spec, const char *text, gpointer field,
                             GError **error)
{
    return suboption_parse_time(spec, text, field, error) &&
           (*(Time *)field > 0 || set_usage_error(error, "must be above 0, such as 100us"));
}

bool suboption_parse_packet_count(const SuboptionSpec *, const char *text, gpointer field,
                                  GError **error)
{
    return suboption_read_count(text, 1, G_MAXINT32, field, error);
}

const char *packet_parameters_find_given_key(const PacketParameters *parameters)
{
    const struct {
        const char *name;
        bool is_given;
    } keys[] = {
        {"mtu", parameters->mtu > 0},
        {"flow-control", parameters->flow_control != CHOICE_NOT_GIVEN},
        {"xoff", parameters->xoff > 0},
        {"xon", parameters->xon > 0},
        {"buffer", parameters->buffer > 0},
        {"rto", parameters->rto > 0},
        {"congestion-control", parameters->congestion_control != CHOICE_NOT_GIVEN},
        {"window", parameters->window > 0},
        {"ecn", parameters->ecn > 0},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
        if (keys[i].is_given)
            return keys[i].name;
    return nullptr;
}

/* A stated choice accepts the keys of its other values, so that a sweep can vary it. */
static bool check_given_keys(const PacketParameters *parameters, GError **error)
{
    if (parameters->buffer > 0 && parameters->flow_control != FLOW_CONTROL_NONE)
        return set_usage_error(error, "buffer needs flow-control=none, since pause drops nothing");
    if (parameters->congestion_control != CHOICE_NOT_GIVEN)
        return true;
    if (parameters->ecn > 0)
        return set_usage_error(error, "ecn needs congestion-control=dctcp");
    return parameters->window == 0 ||
           set_usage_error(error, "window needs congestion-control=window or dctcp");
}

static void apply_defaults(PacketParameters *parameters)
{
    if (parameters->mtu == 0)
        parameters->mtu = DEFAULT_MTU;
    if (parameters->flow_control == CHOICE_NOT_GIVEN)
        parameters->flow_control = FLOW_CONTROL_PAUSE;
    if (parameters->xoff == 0)
        parameters->xoff = DEFAULT_XOFF;
    if (parameters->xon == 0)
        parameters->xon =
            parameters->xoff >= DEFAULT_XON ? DEFAULT_XON : parameters->xoff - parameters->xoff / 4;
    if (parameters->buffer == 0)
        parameters->buffer = NO_BUFFER_LIMIT;
    if (parameters->rto == 0)
        parameters->rto = DEFAULT_RTO;
    if (parameters->congestion_control == CHOICE_NOT_GIVEN)
        parameters->congestion_control = CONGESTION_CONTROL_NONE;
    if (parameters->window == 0)
        parameters->window = parameters->congestion_control == CONGESTION_CONTROL_DCTCP
                                 ? DEFAULT_INITIAL_WINDOW
                                 : DEFAULT_FIXED_WINDOW;
    if (parameters->ecn == 0)
        parameters->ecn = DEFAULT_ECN;
}

bool packet_parameters_finish(PacketParameters *parameters, gint64 header, GError **error)
{
    if (!check_given_keys(parameters, error))
        return false;
    if (header > MAX_PACKET_PART_BYTES)
        return set_usage_error(error, "header: must be at most 1 GiB with model=packet");
    parameters->header = header < 0 ? DEFAULT_HEADER : (guint32)header;
    apply_defaults(parameters);
    if (parameters->xon > parameters->xoff)
        return set_usage_error(error, "xon=%" G_GINT64_FORMAT " is above xoff=%" G_GINT64_FORMAT,
                               parameters->xon, parameters->xoff);
    guint32 largest_packet = parameters->mtu + parameters->header;
    if (parameters->congestion_control != CONGESTION_CONTROL_NONE)
        largest_packet = MAX(largest_packet, ACK_BYTES);
    if (parameters->buffer < largest_packet)
        return set_usage_error(error,
                               "buffer=%" G_GINT64_FORMAT " cannot hold a packet of %u bytes, with "
                               "mtu=%u and header=%u",
                               parameters->buffer, largest_packet, parameters->mtu,
                               parameters->header);
    return true;
}

void packet_parameters_describe(const PacketParameters *parameters, GString *text)
{
    g_string_append_printf(text, ",mtu=%u,flow-control=%s", parameters->mtu,
                           flow_control_names[parameters->flow_control]);
    if (parameters->flow_control == FLOW_CONTROL_PAUSE)
        g_string_append_printf(text, ",xoff=%" G_GINT64_FORMAT ",xon=%" G_GINT64_FORMAT,
                               parameters->xoff, parameters->xon);
    if (parameters->buffer != NO_BUFFER_LIMIT) {
        g_string_append_printf(text, ",buffer=%" G_GINT64_FORMAT, parameters->buffer);
        suboption_append_time(text, "rto", parameters->rto);
        g_string_append(text, "ns");
    }
    g_string_append_printf(text, ",congestion-control=%s",
                           congestion_control_names[parameters->congestion_control]);
    if (parameters->congestion_control != CONGESTION_CONTROL_NONE)
        g_string_append_printf(text, ",window=%u", parameters->window);
    if (parameters->congestion_control == CONGESTION_CONTROL_DCTCP)
        g_string_append_printf(text, ",ecn=%u", parameters->ecn);
}
