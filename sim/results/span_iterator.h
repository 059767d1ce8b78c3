/* The run as nested spans: statement > loop or region > operation. An iterator enters and leaves
 * the spans of one task in nondecreasing time. A statement in which the task does nothing is
 * omitted.
 */
#pragma once

#include "sim/results/timeline.h"

/* A copy advances independently. */
typedef struct {
    /* The current step. A statement or loop ends with its last operation. */
    const Site *site;
    Time time;
    bool leaving;
    Op op; /* the operation, if `site` is one; `op.task` is always set */

    TaskCursor cursor;
    const Site *statement; /* the open one, or null */
} SpanIterator;

static inline bool site_is_operation(const Site *site)
{
    return site->kind != OP_NEWSTMT && site->kind != OP_ENTER_LOOP;
}

/* Its operations have a size in bytes. */
static inline bool site_moves_data(const Site *site)
{
    return site->kind == OP_SEND || site->kind == OP_RECEIVE ||
           (op_kind_is_collective(site->kind) && site->kind != OP_SYNC);
}

/* The greatest Site.depth that any task reaches. */
guint32 run_get_max_span_depth(const Run *run);

/* Starts before the task's first step. */
SpanIterator span_iterator_start(const Run *run, guint32 task);
bool span_iterator_next(SpanIterator *iterator);
/* Returns the end time of the span that the iterator has just entered. */
Time span_iterator_find_end(const SpanIterator *iterator);

/* The iterators of all tasks, merged: by time in whole `unit`s, then by task, then in the task's
 * own order. A format with a coarse clock sees ties where the simulation has none. */
typedef struct SpanMerger SpanMerger;

SpanMerger *span_merger_new(const Run *run, Time unit);
/* Returns the iterator that has the next step, or null after the last. */
const SpanIterator *span_merger_next(SpanMerger *merger);
void span_merger_free(SpanMerger *merger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpanMerger, span_merger_free)
