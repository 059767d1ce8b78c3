/* Matches collective calls into instances: a task's k-th collective on a group matches the k-th of
 * every other member. */
#pragma once

#include "sim/engine/state.h"

CollectiveMatcher *collective_matcher_new(Engine *engine);
/* Also sets Run.first_instances. */
void collective_matcher_free(CollectiveMatcher *matcher);

/* The task begins its current operation. Returns the index of the instance within its group. */
gint64 collective_matcher_enter(CollectiveMatcher *matcher, Task *task, guint32 rank);

/* The member with the lowest number of calls on the group. Call it only after the event loop. */
guint32 collective_matcher_find_slowest_member(CollectiveMatcher *matcher, const Group *group);
/* Whether `member` has not yet entered the collective that `task` is in. */
bool collective_matcher_has_pending_entry(const CollectiveMatcher *matcher, const Task *task,
                                          guint32 member);

/* Returns where the timeline stores the completion time of the collective that `task` posts; null
 * unless it is asynchronous and the run has RECORD_TRANSFER_TIMES. */
Time *prepare_completion_record(const Engine *engine, const Task *task);
