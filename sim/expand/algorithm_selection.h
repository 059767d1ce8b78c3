/* Chooses the algorithm of each collective: the one named in --collectives, or the fastest. */
#pragma once

#include "sim/collectives/kinds.h"
#include "sim/expand/expand.h"

typedef struct AlgorithmSelector AlgorithmSelector;

/* The arguments must outlive the result. */
AlgorithmSelector *algorithm_selector_new(const Settings *settings, const NetworkOracle *oracle);
void algorithm_selector_free(AlgorithmSelector *selector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AlgorithmSelector, algorithm_selector_free)

/* Whether algorithm_selector_choose() needs CollectiveOperands.node_groupings for the routine. */
bool algorithm_selector_needs_nodes(const AlgorithmSelector *selector, CollectiveRoutine routine);
/* Sets `algorithms` in `operands`, to which `descriptor` points, and records the choice in
 * `schedule`. Returns the messages of `call_count` calls that count against --max-events: the
 * AlgorithmCost.chain_message_count of algorithms that the user named. */
gint64 algorithm_selector_choose(AlgorithmSelector *selector, Schedule *schedule,
                                 const OpDescriptor *descriptor, CollectiveOperands *operands,
                                 gint64 call_count);
/* Adds a diagnostic if `auto` had to reject an algorithm for the run's total of messages. */
void algorithm_selector_add_warning(const AlgorithmSelector *selector, const Source *source,
                                    GPtrArray *warnings);
