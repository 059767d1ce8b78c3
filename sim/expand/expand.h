/* From a program to a schedule, one statement at a time for all tasks. */
#pragma once

#include "lang/program.h"
#include "sim/machine/linear_costs.h"
#include "sim/schedule/schedule.h"
#include "sim/settings.h"

typedef struct {
    Time end;
    char *deadlock_report; /* a new string; null unless a task deadlocked */
} CalibrationResult;

/* What expansion may ask about the network, without depending on the engine or a model. */
typedef struct {
    bool is_physical;    /* collectives consist of messages, and timed loops fill their duration */
    bool has_node_links; /* a message within a node has other links than one between nodes */
    LinearCosts costs, node_costs; /* between nodes, and within one */
    /* Simulates a probe: a few iterations of a timed loop, or one collective. Takes ownership of
     * `schedule`. */
    bool (*simulate)(Schedule *schedule, const Settings *settings, CalibrationResult *result,
                     GError **error);
} NetworkOracle;

/* Adds strings from source_format_diagnostic() to `warnings`. */
Schedule *expand_program(const Program *program, const Settings *settings,
                         const NetworkOracle *oracle, GPtrArray *warnings, GError **error);
