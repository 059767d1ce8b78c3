/* Sums the steps of the critical path: by site, by task and by link, and its sensitivity. */
#pragma once

#include "sim/analysis/route_delays.h"

/* Sets the members of `analysis` that derive from its `last_step` and `has_gap`. `routes` may be
 * null. */
void critical_path_sum_steps(CriticalPathAnalysis *analysis, const Run *run,
                             const RouteDelayFinder *routes);

/* Iterates over the link delays of one step, scaled down to fit the step's costs. */
typedef struct {
    const LinkDelay *next;
    Time remaining_delays[COST_COUNT], remaining_costs[COST_COUNT];
} StepDelayIterator;

StepDelayIterator step_delay_iterator_make(const CriticalPathAnalysis *analysis,
                                           const PathStep *step);
/* Sets `delay` to the next one with a positive duration, or returns false. */
bool step_delay_iterator_next(StepDelayIterator *iterator, LinkDelay *delay);
