#include "sim/models/network.h"

#include "base/usage_error.h"
#include "sim/models/logical/logical.h"

#include <string.h>

static const ModelType *const model_types[] = {&logical_model_type, &loggops_model_type,
                                               &fabric_model_type};

struct Network {
    const ModelType *type;
    guint name_index;
    gpointer parameters;
};

/* Sets the type and the name index of `network`. */
static bool find_model(const char *name, Network *network, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(Network));
    for (gsize i = 0; i < G_N_ELEMENTS(model_types); i++) {
        for (Network choice = {.type = model_types[i]}; choice.type->get_name(choice.name_index);
             choice.name_index++) {
            g_ptr_array_add(names, (gpointer)choice.type->get_name(choice.name_index));
            g_array_append_val(choices, choice);
        }
    }
    guint index;
    if (!usage_find_choice(name, "choice", names, &index, error))
        return false;
    *network = g_array_index(choices, Network, index);
    return true;
}

Network *network_parse_for_nodes(const char *text, guint32 task_count, const NodeLayout *nodes,
                                 GError **error)
{
    gsize name_length = strcspn(text, ",");
    g_autofree char *name = g_strndup(text, name_length);
    const char *keys = text[name_length] ? text + name_length + 1 : "";
    Network network;
    if (!find_model(name, &network, error) ||
        !network.type->parse(network.name_index, keys, task_count, nodes, &network.parameters,
                             error))
        return nullptr;
    return g_memdup2(&network, sizeof network);
}

Network *network_parse(const char *text, guint32 task_count, GError **error)
{
    return network_parse_for_nodes(text, task_count, nullptr, error);
}

bool network_change_link(Network *network, const char *text, GError **error)
{
    if (network_get_machine(network) == nullptr)
        return set_usage_error(error, "%s has no links; choose a topology, as in --network=fattree",
                               network->type->get_name(network->name_index));
    return machine_change_link(&((FabricParameters *)network->parameters)->machine, text, error);
}

void network_free(Network *network)
{
    if (network->type->clear_parameters)
        network->type->clear_parameters(network->parameters);
    g_free(network->parameters);
    g_free(network);
}

bool network_check_schedule(const Network *network, const Schedule *schedule,
                            const Settings *settings, GError **error)
{
    return network->type->check_schedule == nullptr ||
           network->type->check_schedule(network->parameters, schedule, settings, error);
}

Model *network_create_model(const Network *network, const Settings *settings)
{
    return network->type->create(network->parameters, settings);
}

LinearCosts network_get_linear_costs(const Network *network)
{
    return network->type->get_linear_costs(network->parameters);
}

LinearCosts network_get_node_costs(const Network *network)
{
    return network->type->get_node_costs != nullptr
               ? network->type->get_node_costs(network->parameters)
               : network_get_linear_costs(network);
}

bool network_is_physical(const Network *network)
{
    return network->type->is_physical;
}

const LoggopsParameters *network_get_loggops_parameters(const Network *network)
{
    return network->type == &loggops_model_type ? network->parameters : nullptr;
}

const FabricParameters *network_get_fabric_parameters(const Network *network)
{
    return network->type == &fabric_model_type ? network->parameters : nullptr;
}

const Machine *network_get_machine(const Network *network)
{
    const FabricParameters *fabric = network_get_fabric_parameters(network);
    return fabric != nullptr ? &fabric->machine : nullptr;
}

char *network_describe(const Network *network)
{
    GString *text = g_string_new(network->type->get_name(network->name_index));
    if (network->type->describe)
        network->type->describe(network->parameters, text);
    return g_string_free(text, false);
}

char *network_format_link_name(const Network *network, guint32 link)
{
    return machine_format_link_name(network_get_machine(network), link);
}
