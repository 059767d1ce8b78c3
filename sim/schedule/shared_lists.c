#include "sim/schedule/shared_lists.h"

/* A fork that is evicted from the cache is repeated, which only costs memory. */
static constexpr int FORK_CACHE_BITS = 10;

/* The list that a task continues in if it appends a certain record at `origin`. */
struct ListFork {
    gconstpointer origin;
    const guint8 *record; /* in the new list */
    guint32 list_index;
};

static guint32 add_list(SharedLists *lists)
{
    StoredList *list = &lists->lists[lists->list_count];
    list->first_record = chunk_list_init(&list->chunks, &lists->allocator);
    return lists->list_count++;
}

void shared_lists_init(SharedLists *lists, Schedule *schedule)
{
    *lists = (SharedLists){
        .allocator = chunk_allocator_make(schedule->arena, schedule->task_count),
        .cursors = g_new(ListCursor, schedule->task_count),
        .lists = g_new(StoredList, schedule->task_count),
    };
    guint32 list_index = add_list(lists);
    ListCursor start = {lists->lists[list_index].first_record, list_index, 0};
    for (guint32 task = 0; task < schedule->task_count; task++)
        lists->cursors[task] = start;
}

void shared_lists_finish(SharedLists *lists, Schedule *schedule)
{
    for (guint32 task = 0; task < schedule->task_count; task++) {
        ListCursor *cursor = &lists->cursors[task];
        shared_lists_append_instruction(lists, cursor, (StoredInstruction){OPCODE_END, 0});
        schedule->first_instructions[task] = lists->lists[cursor->list_index].first_record;
    }
    g_free(lists->cursors);
    g_free(lists->lists);
    g_free(lists->recent_forks);
}

static bool is_same_record(gconstpointer stored, gconstpointer record)
{
    return chunk_get_opcode(stored) == chunk_get_opcode(record) &&
           memcmp(stored, record, schedule_get_record_size(record)) == 0;
}

/* Returns the copy. */
static const guint8 *extend_list(SharedLists *lists, guint32 list_index, gconstpointer record)
{
    guint32 size = schedule_get_record_size(record);
    return memcpy(chunk_list_append(&lists->lists[list_index].chunks, &lists->allocator, size),
                  record, size);
}

static const guint8 *skip_link(const SharedLists *lists, const guint8 *position)
{
    return chunk_get_opcode(position) == OPCODE_NEXT_CHUNK
               ? chunk_follow_link(position, lists->allocator.arena)
               : position;
}

/* Returns a new list with the records of the list `source_index` that come before `end`. */
static guint32 copy_prefix(SharedLists *lists, guint32 source_index, gconstpointer end)
{
    guint32 list_index = add_list(lists);
    for (const guint8 *record = lists->lists[source_index].first_record; record != end;
         record = skip_link(lists, record + schedule_get_record_size(record)))
        extend_list(lists, list_index, record);
    return list_index;
}

/* `origin` is the record of the list `source_index` that differs from `record`. */
static const ListFork *fork_list(SharedLists *lists, guint32 source_index, gconstpointer origin,
                                 const StoredInstruction *record)
{
    if (lists->recent_forks == nullptr)
        lists->recent_forks = g_new0(ListFork, 1 << FORK_CACHE_BITS);
    const guint64 multiplier = 0x9E3779B97F4A7C15;
    guint64 hash = ((guintptr)origin * multiplier + record->opcode) * multiplier + record->operand;
    ListFork *fork = &lists->recent_forks[hash * multiplier >> (64 - FORK_CACHE_BITS)];
    if (fork->origin != origin || !is_same_record(fork->record, record)) {
        guint32 list_index = copy_prefix(lists, source_index, origin);
        *fork = (ListFork){origin, extend_list(lists, list_index, record), list_index};
    }
    return fork;
}

[[gnu::noinline]] void shared_lists_append(SharedLists *lists, ListCursor *cursor,
                                           gconstpointer record)
{
    const guint8 *stored = cursor->position == lists->lists[cursor->list_index].chunks.next
                               ? extend_list(lists, cursor->list_index, record)
                               : skip_link(lists, cursor->position);
    if (!is_same_record(stored, record)) {
        const ListFork *fork = fork_list(lists, cursor->list_index, stored, record);
        cursor->list_index = fork->list_index;
        stored = fork->record;
    }
    cursor->position = stored + schedule_get_record_size(record);
}
