#include "sim/results/span_iterator.h"

#include "base/containers/event_queue.h"

guint32 run_get_max_span_depth(const Run *run)
{
    guint32 depth = 0;
    for (guint id = 0; id < run->sites->len; id++) {
        const Site *site = run->sites->pdata[id];
        if (run->site_totals[id].count > 0)
            depth = MAX(depth, site->depth);
    }
    return depth;
}

SpanIterator span_iterator_start(const Run *run, guint32 task)
{
    return (SpanIterator){.leaving = true, .cursor = task_cursor_start(run, task, CURSOR_MARKERS)};
}

static bool enter_span(SpanIterator *iterator, const Site *site)
{
    iterator->site = site;
    iterator->time = iterator->op.posted;
    iterator->leaving = false;
    return true;
}

static bool leave_span(SpanIterator *iterator, const Site *site)
{
    iterator->site = site;
    iterator->leaving = true;
    return true;
}

static const Site *get_top_level_site(const Site *site)
{
    while (site->parent)
        site = site->parent;
    return site;
}

static bool ends_statement(const OpDescriptor *descriptor)
{
    return descriptor->kind == OP_NEWSTMT || descriptor->kind == OP_FINISH;
}

bool span_iterator_next(SpanIterator *iterator)
{
    if (!iterator->leaving && site_is_operation(iterator->site)) {
        iterator->time = iterator->op.completed;
        return leave_span(iterator, iterator->site);
    }
    /* A statement opens only on seeing its first loop or operation, which is still in `op`. */
    if (!iterator->leaving && iterator->site == iterator->statement)
        return enter_span(iterator, iterator->op.descriptor->site);

    while (task_cursor_next(&iterator->cursor, &iterator->op)) {
        const OpDescriptor *descriptor = iterator->op.descriptor;
        if (ends_statement(descriptor)) {
            if (iterator->statement)
                return leave_span(iterator, g_steal_pointer(&iterator->statement));
        } else if (descriptor->kind == OP_LEAVE_LOOP) {
            return leave_span(iterator, descriptor->site);
        } else if (iterator->statement) {
            return enter_span(iterator, descriptor->site);
        } else {
            iterator->statement = get_top_level_site(descriptor->site);
            return enter_span(iterator, iterator->statement);
        }
    }
    return false;
}

Time span_iterator_find_end(const SpanIterator *iterator)
{
    Time end = iterator->op.completed;
    if (site_is_operation(iterator->site))
        return end;
    TaskCursor lookahead = iterator->cursor;
    Op op;
    while (task_cursor_next(&lookahead, &op) && !ends_statement(op.descriptor) &&
           op.descriptor->site != iterator->site)
        end = op.completed;
    return end;
}

struct SpanMerger {
    Time unit;
    SpanIterator *iterators;
    EventQueue *queue; /* each iterator, by the unit of its next step */

    Time unit_start;
    const QueuedEvent *due; /* the iterators that remain in this unit */
    gsize due_count;
    SpanIterator *current;
};

static void enqueue_iterator(SpanMerger *merger, SpanIterator *iterator)
{
    event_queue_push(merger->queue, iterator->time - iterator->time % merger->unit,
                     iterator->op.task, iterator);
}

SpanMerger *span_merger_new(const Run *run, Time unit)
{
    SpanMerger *merger = g_new(SpanMerger, 1);
    *merger = (SpanMerger){.unit = unit,
                           .iterators = g_new(SpanIterator, run->task_count),
                           .queue = event_queue_new()};
    for (guint32 task = 0; task < run->task_count; task++) {
        SpanIterator *iterator = &merger->iterators[task];
        *iterator = span_iterator_start(run, task);
        if (span_iterator_next(iterator))
            enqueue_iterator(merger, iterator);
    }
    return merger;
}

const SpanIterator *span_merger_next(SpanMerger *merger)
{
    SpanIterator *iterator = merger->current;
    if (iterator && span_iterator_next(iterator)) {
        if (iterator->time - merger->unit_start < merger->unit)
            return iterator;
        enqueue_iterator(merger, iterator);
    }
    if (merger->due_count == 0)
        merger->due_count = event_queue_pop(merger->queue, &merger->unit_start, &merger->due);
    if (merger->due_count == 0)
        return merger->current = nullptr;
    merger->due_count--;
    return merger->current = merger->due++->item;
}

void span_merger_free(SpanMerger *merger)
{
    event_queue_free(merger->queue);
    g_free(merger->iterators);
    g_free(merger);
}
