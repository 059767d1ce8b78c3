#include "sim/engine/backlog.h"

#include "base/containers/packed_queue.h"
#include "sim/engine/matching.h"

static constexpr gsize STORE_BUDGET_BYTES = 2 << 20;

struct Backlog {
    PackedQueue records;
    guint32 receiver;
};

/* A shorter queue is smaller than its Backlog would be. */
static constexpr gsize MIN_PACKED_QUEUE_LENGTH = 40;

/* The fields of a packed message. Those that change most often come first, where they are cheapest
 * to encode. Times are relative, so that they are constant in a regular stream. */
enum {
    FIELD_SEQUENCE_NUMBER,
    FIELD_POSTED,
    FIELD_DEPARTURE_DELAY,
    FIELD_FLIGHT_TIME, /* TIME_NEVER until it has arrived */
    FIELD_SENDER,
    FIELD_SITE_ID,
    FIELD_BYTES,
    FIELD_TAG,
    FIELD_FLAGS,
    FIELD_ADDRESS, /* of a message that is queued by reference, else 0 */
    /* Only with a timeline or the analysis: */
    FIELD_RECORD,
    FIELD_SEND_INDEX,
    /* Only with the analysis: */
    FIELD_PATH,
    FIELD_LAST_ENTRY,
    FIELD_DELAYED_BY,
    FIELD_DELAYS,
    FIELD_COUNT,
};

void backlogs_init(Engine *engine)
{
    engine->backlogs = POOL_OF(Backlog);
    engine->backlog_store = block_store_new(STORE_BUDGET_BYTES);
}

void backlogs_clear(Engine *engine)
{
    pool_clear(&engine->backlogs);
    block_store_free(engine->backlog_store);
}

static Backlog *create_backlog(Engine *engine, guint32 receiver)
{
    Backlog *backlog = pool_alloc(&engine->backlogs);
    guint field_count = engine->run->timeline != nullptr ? FIELD_PATH : FIELD_RECORD;
    packed_queue_init(&backlog->records, engine->backlog_store,
                      engine->tracker != nullptr ? FIELD_COUNT : field_count);
    backlog->receiver = receiver;
    return backlog;
}

/* Appends the message to `*backlog`. Unless `is_by_reference`, frees it. */
static void pack_message(Engine *engine, Backlog **backlog, EngineMessage *message,
                         bool is_by_reference)
{
    const Message *base = &message->base;
    guint64 fields[FIELD_COUNT] = {
        [FIELD_SEQUENCE_NUMBER] = base->is_deferred ? base->sequence_number : 0,
        [FIELD_POSTED] = (guint64)base->posted[SIDE_SEND],
        [FIELD_DEPARTURE_DELAY] = (guint64)(base->departed - base->posted[SIDE_SEND]),
        [FIELD_FLIGHT_TIME] =
            (guint64)(base->arrived == TIME_NEVER ? TIME_NEVER : base->arrived - base->departed),
        [FIELD_SENDER] = base->tasks[SIDE_SEND],
        [FIELD_SITE_ID] = message->site_ids[SIDE_SEND],
        [FIELD_BYTES] = (guint64)base->bytes,
        [FIELD_TAG] = (guint64)message->tag,
        [FIELD_FLAGS] = base->model_flags,
        [FIELD_ADDRESS] = is_by_reference ? GPOINTER_TO_SIZE(message) : 0,
        [FIELD_RECORD] = GPOINTER_TO_SIZE(message->record),
        [FIELD_SEND_INDEX] = message->record != nullptr ? message->send_index : 0,
    };
    if (engine->tracker != nullptr) {
        fields[FIELD_PATH] = GPOINTER_TO_SIZE(message->paths->posts[SIDE_SEND].path);
        fields[FIELD_LAST_ENTRY] = (guint64)message->paths->posts[SIDE_SEND].last_entry;
        fields[FIELD_DELAYED_BY] = GPOINTER_TO_SIZE(message->paths->delayed_by);
        fields[FIELD_DELAYS] = GPOINTER_TO_SIZE(message->paths->delays.links);
    }
    if (*backlog == nullptr)
        *backlog = create_backlog(engine, base->tasks[SIDE_RECEIVE]);
    packed_queue_push(&(*backlog)->records, fields);
    if (!is_by_reference)
        pool_release(&engine->messages, message);
}

/* Sets the send side of the message, which is complete. */
static void restore_send(const Engine *engine, EngineMessage *message, const guint64 *fields)
{
    Message *base = &message->base;
    Time flight_time = (Time)fields[FIELD_FLIGHT_TIME];
    base->sequence_number = fields[FIELD_SEQUENCE_NUMBER];
    base->posted[SIDE_SEND] = (Time)fields[FIELD_POSTED];
    base->departed = base->posted[SIDE_SEND] + (Time)fields[FIELD_DEPARTURE_DELAY];
    base->arrived = flight_time == TIME_NEVER ? TIME_NEVER : base->departed + flight_time;
    base->model_flags |= (guint8)fields[FIELD_FLAGS];
    base->waits_for_receive = false;
    message->site_ids[SIDE_SEND] = (guint32)fields[FIELD_SITE_ID];
    message->request_sets[SIDE_SEND] = REQUESTS_NONE;
    message->incomplete_side_count--;
    if (fields[FIELD_RECORD] != 0)
        set_send_record(message, GSIZE_TO_POINTER(fields[FIELD_RECORD]),
                        (guint32)fields[FIELD_SEND_INDEX]);
    if (engine->tracker != nullptr) {
        message->paths->posts[SIDE_SEND] =
            (PostPath){GSIZE_TO_POINTER(fields[FIELD_PATH]), (Time)fields[FIELD_LAST_ENTRY]};
        message->paths->delayed_by = GSIZE_TO_POINTER(fields[FIELD_DELAYED_BY]);
        message->paths->delays.links = GSIZE_TO_POINTER(fields[FIELD_DELAYS]);
    }
}

/* Removes the oldest message of `*backlog`, and recreates it unless it was queued by reference. */
static EngineMessage *unpack_message(Engine *engine, Backlog **backlog, bool should_match)
{
    const guint64 *fields = packed_queue_pop(&(*backlog)->records);
    EngineMessage *message = GSIZE_TO_POINTER(fields[FIELD_ADDRESS]);
    if (message == nullptr) {
        MatchKey key = {{(guint32)fields[FIELD_SENDER], (*backlog)->receiver},
                        (gint64)fields[FIELD_BYTES],
                        (gint64)fields[FIELD_TAG]};
        message = should_match ? match_or_create_message(engine, SIDE_SEND, &key)
                               : create_message(engine, &key);
        restore_send(engine, message, fields);
    }
    if ((*backlog)->records.length == 0)
        pool_release(&engine->backlogs, g_steal_pointer(backlog));
    return message;
}

/* The backlogs of a model */

[[gnu::noinline]] void engine_push_backlog(Engine *engine, Backlog **backlog, Message *message)
{
    pack_message(engine, backlog, (EngineMessage *)message, !message->is_deferred);
}

Message *engine_pop_backlog(Engine *engine, Backlog **backlog)
{
    return &unpack_message(engine, backlog, true)->base;
}

/* The backlogs of the match table */

/* For an unmatched send: whether the model has no further use for it until its receive is posted.
 */
static bool is_unexpected(const EngineMessage *message)
{
    return message->base.arrived != TIME_NEVER && message->request_sets[SIDE_SEND] == REQUESTS_NONE;
}

static bool has_long_unexpected_prefix(const EngineMessage *oldest)
{
    gsize length = 0;
    for (const EngineMessage *message = oldest->next; message != oldest && is_unexpected(message);
         message = message->next)
        if (++length == MIN_PACKED_QUEUE_LENGTH)
            return true;
    return false;
}

[[gnu::noinline]] static void pack_unexpected_messages(Engine *engine, const EngineMessage *message)
{
    MatchKey key = get_match_key(message);
    EngineMessage **slot = match_table_find(&engine->match_table, &key);
    g_assert(*slot != nullptr);
    EngineMessage *oldest = (*slot)->next;
    if (oldest->backlog == nullptr && !has_long_unexpected_prefix(oldest))
        return;
    while (oldest->next != oldest && is_unexpected(oldest->next))
        pack_message(engine, &oldest->backlog, match_table_remove_second(slot), false);
}

void engine_notify_unexpected(Engine *engine, Message *message)
{
    const EngineMessage *unexpected = (EngineMessage *)message;
    if (is_packing_enabled(engine) && unexpected->next != unexpected)
        pack_unexpected_messages(engine, unexpected);
}

[[gnu::noinline]] void unpack_second_message(Engine *engine, EngineMessage **slot)
{
    EngineMessage *oldest = (*slot)->next;
    EngineMessage *second = unpack_message(engine, &oldest->backlog, false);
    second->backlog = g_steal_pointer(&oldest->backlog);
    match_table_insert_second(slot, second);
}

static void list_backlog(Engine *engine, Backlog *backlog, guint min_exact_count, GPtrArray *list)
{
    g_autoptr(GHashTable) representatives = g_hash_table_new(nullptr, nullptr); /* by site id */
    for (gint64 index = 0; backlog != nullptr; index++) {
        EngineMessage *message = unpack_message(engine, &backlog, false);
        gpointer site_id = GUINT_TO_POINTER(message->site_ids[SIDE_SEND]);
        EngineMessage *representative = g_hash_table_lookup(representatives, site_id);
        if (representative != nullptr) {
            representative->merged_count++;
            pool_release(&engine->messages, message);
            continue;
        }
        message->merged_count = 0;
        g_ptr_array_add(list, message);
        if (index >= min_exact_count)
            g_hash_table_insert(representatives, site_id, message);
    }
}

GPtrArray *list_unmatched_messages(Engine *engine, guint min_exact_count)
{
    g_autoptr(GPtrArray) messages = match_table_list_messages(&engine->match_table);
    GPtrArray *list = g_ptr_array_sized_new(messages->len);
    for (guint i = 0; i < messages->len; i++) {
        EngineMessage *message = g_ptr_array_index(messages, i);
        Backlog *backlog = message->backlog;
        message->merged_count = 0;
        g_ptr_array_add(list, message);
        if (backlog != nullptr)
            list_backlog(engine, backlog, min_exact_count, list);
    }
    return list;
}
