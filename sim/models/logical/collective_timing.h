/* Collectives under the logical clock. They send no messages: the targets of an instance complete
 * at the maximum, over its sources, of the entry time plus a latency. */
#pragma once

#include "sim/engine/model.h"

typedef struct CollectiveTiming CollectiveTiming;

/* `settings` must outlive the result. */
CollectiveTiming *collective_timing_new(const Settings *settings);
void collective_timing_free(CollectiveTiming *timing);

/* These implement Model.enter_collective() and Model.list_blocked_collectives(). */
void collective_timing_enter(CollectiveTiming *timing, Engine *engine,
                             const OpDescriptor *descriptor, gint64 index, guint32 task, Time now);
void collective_timing_list_blocked(const CollectiveTiming *timing, const Engine *engine,
                                    GArray *blocked);
