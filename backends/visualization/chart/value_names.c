#include "backends/visualization/chart/value_names.h"

#include <math.h>
#include <string.h>

#define NAMED_VALUE "-?\\d+ +[^,]+"
/* Two or more named values, optionally after a title and a colon. */
#define NAMED_VALUE_LIST "^(?:[^:]*: *)?(" NAMED_VALUE "(?:, *" NAMED_VALUE ")+)$"

static const struct {
    const char *name, *title;
} titles[] = {
    {"network.bandwidth", "Bandwidth"},
    {"network.buffer", "Buffer size"},
    {"network.congestion-control", "Congestion control"},
    {"network.eager", "Eager limit"},
    {"network.ecn", "ECN threshold (packets)"},
    {"network.flow-control", "Flow control"},
    {"network.latency", "Latency"},
    {"network.mtu", "MTU"},
    {"network.oversubscription", "Oversubscription"},
    {"network.routing", "Routing"},
    {"network.rto", "Retransmission timeout"},
    {"network.shape", "Shape"},
    {"network.window", "Window (packets)"},
    {"link.bandwidth", "Bandwidth of the changed link"},
    {"link.latency", "Latency of the changed link"},
    {"node.tasks", "Tasks per node"},
};

const char *dimension_get_title(const SweepDimension *dimension)
{
    if (dimension->role != SWEEP_ROLE_OTHER)
        return dimension->role == SWEEP_ROLE_TASKS ? "Tasks" : "Seed";
    for (gsize i = 0; i < G_N_ELEMENTS(titles); i++)
        if (g_str_equal(titles[i].name, dimension->name))
            return titles[i].title;
    return nullptr;
}

/* Returns a new array of entries such as "2 tree", or null if `description` is no such list. */
static char **split_named_values(const char *description)
{
    if (description == nullptr || !g_utf8_validate(description, -1, nullptr))
        return nullptr;
    g_autoptr(GRegex) regex = g_regex_new(NAMED_VALUE_LIST, 0, 0, nullptr);
    g_autoptr(GMatchInfo) match = nullptr;
    if (!g_regex_match(regex, description, 0, &match))
        return nullptr;
    g_autofree char *list = g_match_info_fetch(match, 1);
    return g_strsplit(list, ",", -1);
}

/* Returns a pointer into `entries`, or null. */
static const char *find_value_name(char **entries, const SweepValue *value)
{
    for (char **entry = entries; entries != nullptr && *entry != nullptr; entry++) {
        char *name = nullptr;
        if (!islessgreater((double)g_ascii_strtoll(*entry, &name, 10), value->number))
            return name + strspn(name, " ");
    }
    return nullptr;
}

static SweepDimension copy_with_names(const SweepDimension *dimension)
{
    g_auto(GStrv) entries = split_named_values(dimension->description);
    bool has_names = true;
    for (guint i = 0; i < dimension->value_count; i++)
        has_names &= find_value_name(entries, &dimension->values[i]) != nullptr;
    SweepDimension copy = *dimension;
    copy.values = g_new(SweepValue, dimension->value_count);
    for (guint i = 0; i < dimension->value_count; i++) {
        const SweepValue *value = &dimension->values[i];
        copy.values[i] = has_names ? (SweepValue){g_strdup(find_value_name(entries, value)), i}
                                   : (SweepValue){g_strdup(value->text), value->number};
    }
    if (has_names) {
        copy.unit = SWEEP_UNIT_CATEGORY;
        copy.description = nullptr;
    }
    return copy;
}

Sweep *named_sweep_new(const Sweep *sweep)
{
    Sweep *copy = g_memdup2(sweep, sizeof *sweep);
    copy->dimensions = g_new(SweepDimension, sweep->dimension_count);
    for (guint i = 0; i < sweep->dimension_count; i++)
        copy->dimensions[i] = copy_with_names(&sweep->dimensions[i]);
    return copy;
}

void named_sweep_free(Sweep *sweep)
{
    for (guint i = 0; i < sweep->dimension_count; i++) {
        for (guint j = 0; j < sweep->dimensions[i].value_count; j++)
            g_free(sweep->dimensions[i].values[j].text);
        g_free(sweep->dimensions[i].values);
    }
    g_free(sweep->dimensions);
    g_free(sweep);
}
