/* One row of the table of models in sim/models/network.c. */
#pragma once

#include "sim/engine/model.h"
#include "sim/machine/linear_costs.h"

typedef struct {
    /* Times depend on sizes and stated durations, and collectives consist of messages. */
    bool is_physical;
    /* The values of --network that select the model; null past the last. */
    const char *(*get_name)(guint name_index);
    /* Parses the KEY=VALUE list after the name. The result is freed with g_free(), and may be null.
     */
    bool (*parse)(guint name_index, const char *text, guint32 task_count, const NodeLayout *nodes,
                  gpointer *parameters, GError **error);
    /* Frees what the parameters point to; may be null. */
    void (*clear_parameters)(gpointer parameters);
    /* Appends ",KEY=VALUE" for each key; null if the model has no keys. */
    void (*describe)(gconstpointer parameters, GString *text);
    LinearCosts (*get_linear_costs)(gconstpointer parameters);
    /* Likewise within a node; null if the model has no nodes. */
    LinearCosts (*get_node_costs)(gconstpointer parameters);
    /* Refuses a schedule that is too large for the model; may be null. */
    bool (*check_schedule)(gconstpointer parameters, const Schedule *schedule,
                           const Settings *settings, GError **error);
    Model *(*create)(gconstpointer parameters, const Settings *settings);
} ModelType;
