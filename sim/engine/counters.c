#include "sim/engine/counters.h"

typedef struct {
    CounterValues values;  /* at the last post outside a warm-up */
    MessageCounts pending; /* asynchronous receives that the next await consumes */
    Time counted_until;    /* `values.elapsed` covers the time up to here */
    Time last_end;
    GArray *stored;      /* CounterValues; null until the first STORE */
    ChunkList snapshots; /* starts with the first snapshot, as most tasks have none */
} TaskCounters;

struct Counters {
    Engine *engine;
    TaskCounters tasks[];
};

Counters *counters_new(Engine *engine)
{
    Run *run = engine->run;
    Counters *counters = g_malloc0(sizeof(Counters) + run->task_count * sizeof(TaskCounters));
    counters->engine = engine;
    run->first_snapshots = g_new0(gconstpointer, run->task_count);
    return counters;
}

void counters_free(Counters *counters)
{
    for (guint32 task = 0; task < counters->engine->run->task_count; task++) {
        TaskCounters *task_counters = &counters->tasks[task];
        if (task_counters->snapshots.next != nullptr)
            chunk_list_terminate(&task_counters->snapshots);
        if (task_counters->stored != nullptr)
            g_array_unref(task_counters->stored);
    }
    g_free(counters);
}

static void add_message_counts(MessageCounts *total, MessageCounts addend)
{
    total->messages += addend.messages;
    total->bytes += addend.bytes;
}

static void push_values(TaskCounters *task_counters)
{
    if (task_counters->stored == nullptr)
        task_counters->stored = g_array_new(false, false, sizeof(CounterValues));
    g_array_append_val(task_counters->stored, task_counters->values);
}

/* With nothing stored, the engine has already failed the run. */
static void pop_values(TaskCounters *task_counters)
{
    if (task_counters->stored == nullptr || task_counters->stored->len == 0)
        return;
    task_counters->values =
        g_array_index(task_counters->stored, CounterValues, task_counters->stored->len - 1);
    g_array_set_size(task_counters->stored, task_counters->stored->len - 1);
}

static void record_snapshot(const Engine *engine, TaskCounters *task_counters, const Task *task)
{
    const ChunkAllocator *allocator = &engine->allocator;
    if (task_counters->snapshots.next == nullptr)
        engine->run->first_snapshots[task->id] =
            chunk_list_init(&task_counters->snapshots, allocator);
    SnapshotRecord *snapshot =
        chunk_list_append(&task_counters->snapshots, allocator, sizeof *snapshot);
    *snapshot = (SnapshotRecord){0, task->descriptor, task->posted, task_counters->values};
}

static void apply_operation(const Engine *engine, TaskCounters *task_counters, const Task *task)
{
    const OpDescriptor *descriptor = task->descriptor;
    CounterValues *values = &task_counters->values;
    values->elapsed += task->posted - task_counters->counted_until;
    task_counters->counted_until = task->posted;
    switch (descriptor->kind) {
    case OP_SEND:
        add_message_counts(&values->sent, (MessageCounts){1, (double)descriptor->bytes});
        break;
    case OP_RECEIVE:
        add_message_counts(descriptor->async ? &task_counters->pending : &values->received,
                           (MessageCounts){1, (double)descriptor->bytes});
        break;
    case OP_WAIT_ALL:
        add_message_counts(&values->received, task_counters->pending);
        break;
    case OP_RESET:
        *values = (CounterValues){};
        break;
    case OP_STORE:
        push_values(task_counters);
        break;
    case OP_RESTORE:
        pop_values(task_counters);
        break;
    case OP_OUTPUT:
    case OP_LOG:
        record_snapshot(engine, task_counters, task);
        break;
    case OP_AGGREGATE:
    case OP_NEWSTMT:
        if (task_counters->snapshots.next != nullptr && engine->schedule->has_logs)
            record_snapshot(engine, task_counters, task);
        break;
    default:
        break;
    }
}

[[gnu::noinline]] void counters_update(Counters *counters, const Task *task)
{
    TaskCounters *task_counters = &counters->tasks[task->id];
    if (task->descriptor->warmup)
        task_counters->counted_until += task->clock - task_counters->last_end;
    else
        apply_operation(counters->engine, task_counters, task);
    if (task->descriptor->kind == OP_WAIT_ALL)
        task_counters->pending = (MessageCounts){};
    task_counters->last_end = task->clock;
}
