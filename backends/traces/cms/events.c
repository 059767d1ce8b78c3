/* The events of a CMS log: the steps of all streams, in time order. */
#include "backends/traces/cms/writer.h"

#include "backends/common/operation_sizes.h"
#include "base/containers/event_queue.h"
#include "sim/results/span_iterator.h"

static void write_event(CmsWriter *writer, guint32 stream, bool leaving)
{
    if (!leaving) {
        writer->current_event_ids[stream] =
            cms_get_id(writer, CMS_SCOPE_EVENTS, writer->event_count++);
        cms_write_steps(writer, "Ss", &(ShortString){});
    }
    ShortString fields =
        cms_format_fields((gint64[]){1, 1, (gint64)writer->current_event_ids[stream]}, 3);
    cms_write_steps(writer, leaving ? "f" : "F", &fields);
}

/* The requester is a module, or minus an EventSetup module. */
static void write_setup_steps(CmsWriter *writer, const char *step_codes, guint32 setup,
                              const Group *record, gint64 requester)
{
    gint64 record_id = (gint64)cms_get_id(writer, CMS_SCOPE_RECORDS, record->id);
    ShortString fields = cms_format_fields((gint64[]){setup, record_id, requester}, 3);
    cms_write_steps(writer, step_codes, &fields);
}

/* Only the targets of a reduction take part in its broadcast phase. */
static void write_collective(CmsWriter *writer, const Op *op, guint32 module, bool leaving)
{
    const OpDescriptor *descriptor = op->descriptor;
    const Group *group = descriptor->group;
    g_assert(op_kind_is_collective(descriptor->kind));
    guint32 multicast = writer->setup_module_ids[COLLECTIVE_MULTICAST];
    guint32 reduce = writer->setup_module_ids[COLLECTIVE_REDUCE];
    if (collective_count_phases(descriptor) == 1 ||
        group_get_rank(descriptor->operands->targets, op->task) == NO_TASK) {
        guint index = collective_get_kind(descriptor->kind) +
                      (op_has_unequal_blocks(op) ? COLLECTIVE_KIND_COUNT : 0);
        write_setup_steps(writer, leaving ? "n" : "QqN", writer->setup_module_ids[index], group,
                          module);
    } else if (leaving) {
        write_setup_steps(writer, "n", reduce, group, -(gint64)multicast);
        write_setup_steps(writer, "qNn", multicast, group, module);
    } else {
        write_setup_steps(writer, "Q", multicast, group, module);
        write_setup_steps(writer, "QqN", reduce, group, -(gint64)multicast);
    }
}

static void write_module(CmsWriter *writer, const SpanIterator *iterator)
{
    const CmsModule *module = &writer->modules[iterator->site->id];
    if (!iterator->leaving)
        cms_write_steps(writer, module->steps[0], &module->fields);
    if (op_kind_is_collective(iterator->op.descriptor->kind))
        write_collective(writer, &iterator->op, module->id, iterator->leaving);
    if (iterator->leaving)
        cms_write_steps(writer, module->steps[1], &module->fields);
}

/* The state of the merge of all streams' steps. */
typedef struct {
    CmsWriter *writer;
    guint64 start;  /* CmsWriter.now at the simulated time 0 */
    guint32 stream; /* of the last step */

    /* Only with worker threads, whose steps lie between those of the SpanMerger. */
    guint64 *computation_counts; /* by stream */
    /* Future steps, by CmsWriter.now. An item is a CmsModule. A sequence number is the stream
     * << 32, plus WORKER_LEAVES if the module's action ends, plus the thread. */
    EventQueue *worker_steps;
    const QueuedEvent *due_steps; /* popped, and not yet written */
    gsize due_count;
    Time due_time;
} EventMerge;

static constexpr guint64 WORKER_LEAVES = THREADS_PER_TASK_MAX;

static inline void set_time_and_stream(EventMerge *merge, guint64 now, guint32 stream)
{
    if (now != merge->writer->now)
        cms_set_time(merge->writer, now);
    if (stream != merge->stream) {
        merge->stream = stream;
        cms_set_phase_and_index(merge->writer, PHASE_EVENT, stream);
    }
}

static void write_worker_step(CmsWriter *writer, const CmsModule *module, bool leaving)
{
    cms_write_steps(writer, leaving ? "m" : "PpM", &module->fields);
}

/* Writes the queued steps that are not after (`now`, `stream`). */
static void write_due_worker_steps(EventMerge *merge, guint64 now, guint32 stream)
{
    for (;; merge->due_steps++, merge->due_count--) {
        if (merge->due_count == 0) {
            Time next_time = event_queue_peek_time(merge->worker_steps);
            if (next_time == TIME_NEVER || (guint64)next_time > now)
                return;
            merge->due_count =
                event_queue_pop(merge->worker_steps, &merge->due_time, &merge->due_steps);
        }
        guint64 sequence_number = merge->due_steps->sequence_number;
        guint32 worker_stream = (guint32)(sequence_number >> 32);
        if ((guint64)merge->due_time == now && worker_stream > stream)
            return;
        set_time_and_stream(merge, (guint64)merge->due_time, worker_stream);
        write_worker_step(merge->writer, merge->due_steps->item,
                          (sequence_number & WORKER_LEAVES) != 0);
    }
}

/* Starts the action of each worker thread's module at the fork of `op`, then ends each. */
static void schedule_workers(EventMerge *merge, const Op *op)
{
    CmsWriter *writer = merge->writer;
    CmsModule *workers = &writer->modules[writer->modules[op->descriptor->site->id].first_worker];
    guint64 index = merge->computation_counts[op->task]++;
    guint64 fork_ns = op_get_fork_ns(op), duration = time_to_ns(op->completed) - fork_ns;
    for (guint64 leaves = 0; leaves <= WORKER_LEAVES; leaves += WORKER_LEAVES) {
        for (guint32 thread = 0; thread < writer->model->thread_count; thread++) {
            guint64 ns = fork_ns;
            if (leaves)
                ns += instrument_get_thread_ns(writer->model, op->task, index, thread, duration);
            guint64 time = merge->start + ns / NS_PER_US;
            if (time == writer->now)
                write_worker_step(writer, &workers[thread], leaves != 0);
            else
                event_queue_push(merge->worker_steps, (Time)time,
                                 (guint64)op->task << 32 | leaves | thread, &workers[thread]);
        }
    }
}

static void write_statement(CmsWriter *writer, const SpanIterator *iterator)
{
    if (!iterator->leaving)
        write_event(writer, iterator->op.task, false);
    const CmsModule *module = &writer->modules[iterator->site->id];
    if (module->id != 0)
        cms_write_steps(writer, module->steps[iterator->leaving], &module->fields);
    if (iterator->leaving)
        write_event(writer, iterator->op.task, true);
}

void cms_write_events(CmsWriter *writer, const Run *run)
{
    const bool has_workers = writer->module_count > run->sites->len;
    g_autofree guint64 *computation_counts = g_new0(guint64, has_workers ? run->task_count : 0);
    g_autoptr(EventQueue) worker_steps = event_queue_new();
    EventMerge merge = {.writer = writer,
                        .start = writer->now,
                        .stream = NO_TASK,
                        .computation_counts = computation_counts,
                        .worker_steps = worker_steps};
    g_autoptr(SpanMerger) merger = span_merger_new(run, TIME_US);
    for (const SpanIterator *iterator;
         !writer->sink->failed && (iterator = span_merger_next(merger));) {
        guint64 now = merge.start + (guint64)iterator->time / TIME_US;
        if (has_workers)
            write_due_worker_steps(&merge, now, iterator->op.task);
        set_time_and_stream(&merge, now, iterator->op.task);
        if (iterator->site->parent)
            write_module(writer, iterator);
        else
            write_statement(writer, iterator);
        if (has_workers && iterator->site->kind == OP_COMPUTE && !iterator->leaving)
            schedule_workers(&merge, &iterator->op);
    }
    cms_set_time(writer, merge.start + (guint64)run->end / TIME_US + 1);
}
