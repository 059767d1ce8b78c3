/* --network: the choice of a model, and its parameters. */
#pragma once

#include "sim/models/fabric/parameters.h"
#include "sim/models/loggops/loggops.h"

/* `nodes` may be null, and must outlive the network. */
Network *network_parse_for_nodes(const char *text, guint32 task_count, const NodeLayout *nodes,
                                 GError **error);
/* With task i on node i. */
Network *network_parse(const char *text, guint32 task_count, GError **error);
/* Applies one value of --link. */
bool network_change_link(Network *network, const char *text, GError **error);
void network_free(Network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Network, network_free)

/* See ModelType.check_schedule. */
bool network_check_schedule(const Network *network, const Schedule *schedule,
                            const Settings *settings, GError **error);
/* Returns a model for one run. `settings` must outlive it. */
Model *network_create_model(const Network *network, const Settings *settings);

LinearCosts network_get_linear_costs(const Network *network);
/* Those within a node, or the same if the model has no links within nodes. */
LinearCosts network_get_node_costs(const Network *network);
/* See ModelType.is_physical. */
bool network_is_physical(const Network *network);

/* Each returns null if the network has another model. */
const LoggopsParameters *network_get_loggops_parameters(const Network *network);
const FabricParameters *network_get_fabric_parameters(const Network *network);
const Machine *network_get_machine(const Network *network);

/* Returns a new string: the option's value with all defaults, "loggops,L=2500,o=1500,...". */
char *network_describe(const Network *network);
/* Returns a new string: "node 3 -> switch". The model must have links. */
char *network_format_link_name(const Network *network, guint32 link);
