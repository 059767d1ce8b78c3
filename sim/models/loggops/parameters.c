/* The keys of --network=loggops. */
#include "base/suboptions.h"
#include "base/units.h"
#include "sim/models/loggops/loggops.h"

static const LoggopsParameters defaults = {
    .latency = 2500 * TIME_NS,
    .overhead = 1500 * TIME_NS,
    .gap = 1000 * TIME_NS,
    .gap_per_byte = 6 * TIME_NS,
    .max_eager_bytes = 65535,
};

static bool parse_gap_per_byte(const SuboptionSpec *, const char *text, gpointer target,
                               GError **error)
{
    LoggopsParameters *loggops = target;
    return units_parse_fractional_time(text, TIME_NS, &loggops->gap_per_byte,
                                       &loggops->gap_per_byte_fraction, error);
}

static bool parse_overhead_per_byte(const SuboptionSpec *, const char *text, gpointer target,
                                    GError **error)
{
    LoggopsParameters *loggops = target;
    return units_parse_fractional_time(text, TIME_NS, &loggops->overhead_per_byte,
                                       &loggops->overhead_per_byte_fraction, error);
}

static const SuboptionSpec loggops_keys[] = {
    {"L", suboption_parse_time, offsetof(LoggopsParameters, latency), nullptr},
    {"o", suboption_parse_time, offsetof(LoggopsParameters, overhead), nullptr},
    {"g", suboption_parse_time, offsetof(LoggopsParameters, gap), nullptr},
    {"G", parse_gap_per_byte, 0, nullptr},
    {"O", parse_overhead_per_byte, 0, nullptr},
    {"S", suboption_parse_bytes, offsetof(LoggopsParameters, max_eager_bytes), nullptr},
    {},
};

static const char *get_name(guint name_index)
{
    return name_index == 0 ? "loggops" : nullptr;
}

static bool parse_parameters(guint, const char *text, guint32, const NodeLayout *,
                             gpointer *parameters, GError **error)
{
    LoggopsParameters parsed = defaults;
    if (!suboptions_parse(text, "loggops key", loggops_keys, &parsed, error))
        return false;
    *parameters = g_memdup2(&parsed, sizeof parsed);
    return true;
}

static void describe_parameters(gconstpointer parameters, GString *text)
{
    const LoggopsParameters *loggops = parameters;
    suboption_append_time(text, "L", loggops->latency);
    suboption_append_time(text, "o", loggops->overhead);
    suboption_append_time(text, "g", loggops->gap);
    suboption_append_fractional_time(text, "G", loggops->gap_per_byte,
                                     loggops->gap_per_byte_fraction);
    suboption_append_fractional_time(text, "O", loggops->overhead_per_byte,
                                     loggops->overhead_per_byte_fraction);
    g_string_append_printf(text, ",S=%" G_GINT64_FORMAT, loggops->max_eager_bytes);
}

static LinearCosts get_linear_costs(gconstpointer parameters)
{
    const LoggopsParameters *loggops = parameters;
    return (LinearCosts){(double)loggops->latency + 2 * (double)loggops->overhead,
                         (double)MAX(loggops->overhead, loggops->gap),
                         (double)MAX(loggops->gap_per_byte, loggops->overhead_per_byte)};
}

const ModelType loggops_model_type = {
    .is_physical = true,
    .get_name = get_name,
    .parse = parse_parameters,
    .describe = describe_parameters,
    .get_linear_costs = get_linear_costs,
    .create = loggops_model_new,
};
