#include "sim/engine/point_to_point.h"

#include "sim/engine/collective_progress.h"
#include "sim/engine/collective_traffic.h"
#include "sim/engine/critical_path_tracker.h"
#include "sim/engine/matching.h"

/* Sends are counted when posted and receives when completed, while their task's totals are cached.
 * subtract_unmatched_sends() corrects the totals of a run that leaves messages unreceived. */
static void count_sent(Engine *engine, guint32 task, guint32 site_id, gint64 messages, gint64 bytes)
{
    TaskTotals *totals = &engine->task_totals[task];
    totals->messages_sent += messages;
    totals->bytes_sent += bytes;
    if (G_LIKELY(engine->accounts == nullptr))
        return;
    engine->site_totals[site_id].messages += messages;
    engine->site_totals[site_id].bytes += bytes;
}

static void count_received(Engine *engine, guint32 task, gint64 messages, gint64 bytes)
{
    TaskTotals *totals = &engine->task_totals[task];
    totals->messages_received += messages;
    totals->bytes_received += bytes;
}

static inline void record_side(Engine *engine, Task *task, EngineMessage *message, Side side)
{
    if (side == SIDE_SEND) {
        task->record->receive_completed = TIME_NEVER;
        set_send_record(message, task->record, ++engine->timelines[task->id].send_count);
    } else if (message->record != nullptr) {
        task->record->send_index = message->send_index;
    } else {
        message->record = task->record;
    }
}

static inline bool is_matching_deferred(const Engine *engine, const MatchKey *key)
{
    const Model *model = engine->model;
    return G_UNLIKELY(is_packing_enabled(engine)) && model->defers_matching != nullptr &&
           model->defers_matching(model, key->tasks[SIDE_RECEIVE], key->bytes,
                                  is_background_tag(key->tag));
}

/* Inlined twice, so that `side` is a constant. */
[[gnu::always_inline]] static inline void post_side(Engine *engine, Task *task, Side side,
                                                    const MatchKey *key, RequestSet request_set)
{
    EngineMessage *message;
    if (G_UNLIKELY(side == SIDE_SEND && is_matching_deferred(engine, key))) {
        message = create_message(engine, key);
        message->base.is_deferred = true;
    } else {
        message = match_or_create_message(engine, side, key);
    }
    const Site *site = task->descriptor->site;
    message->base.posted[side] = task->clock;
    message->request_sets[side] = request_set;
    message->site_ids[side] = site->id;
    if (key->tag >= 0 && task->record != nullptr)
        record_side(engine, task, message, side);
    if (key->tag >= 0 && side == SIDE_SEND)
        count_sent(engine, task->id, site->id, 1, key->bytes);
    if (G_UNLIKELY(engine->tracker != nullptr)) {
        PathPredecessor predecessor = tracker_get_predecessor(engine->tracker, task);
        message->paths->posts[side] = (PostPath){predecessor.path, predecessor.last_entry};
    }

    task->outstanding[request_set]++;
    task->awaited_set = request_set == REQUESTS_BLOCKING ? REQUESTS_BLOCKING : REQUESTS_NONE;
    task->is_starting = true;
    (side == SIDE_SEND ? engine->model->send : engine->model->receive)(engine->model,
                                                                       &message->base);
}

void post_send(Engine *engine, Task *task, guint32 to, gint64 bytes, gint64 tag,
               RequestSet request_set)
{
    post_side(engine, task, SIDE_SEND, &(MatchKey){{task->id, to}, bytes, tag}, request_set);
}

void post_receive(Engine *engine, Task *task, guint32 from, gint64 bytes, gint64 tag,
                  RequestSet request_set)
{
    post_side(engine, task, SIDE_RECEIVE, &(MatchKey){{from, task->id}, bytes, tag}, request_set);
}

static void record_delivery(Engine *engine, Task *receiver, const EngineMessage *message, Time time)
{
    OpRecord *send = message->record;
    if (send != nullptr && has_transfer_times(engine->run)) {
        TransferTimes *times = &((SendRecord *)send)->transfer_times;
        times->departed = message->base.departed;
        times->arrived = message->base.arrived;
        times->receive_posted = message->base.posted[SIDE_RECEIVE];
    }
    count_received(engine, receiver->id, 1, message->base.bytes);
    if (message->request_sets[SIDE_RECEIVE] == REQUESTS_BLOCKING) {
        if (send != nullptr)
            send->receive_completed = MAX(get_call_end(engine, receiver), time);
        return;
    }
    CompletedReceive *receive = pool_alloc(&engine->completed_receives);
    *receive = (CompletedReceive){receiver->completed_receives, send, message->base.bytes,
                                  message->base.tasks[SIDE_SEND], message->site_ids[SIDE_SEND]};
    if (receiver->completed_receives == nullptr)
        receiver->oldest_completed_receive = receive;
    receiver->completed_receives = receive;
}

bool message_has_queue_delay(const Message *message)
{
    return ((const EngineMessage *)message)->paths->delayed_by != nullptr;
}

bool message_is_blocking(const Message *message, Side side)
{
    return ((const EngineMessage *)message)->request_sets[side] == REQUESTS_BLOCKING;
}

static inline void complete_side(Engine *engine, EngineMessage *message, Side side, Time time)
{
    Task *task = get_poster(engine, &message->base, side);
    if (side == SIDE_RECEIVE && message->tag >= 0)
        record_delivery(engine, task, message, time);
    else if (side == SIDE_RECEIVE)
        collective_traffic_add(engine, message);
    if (G_UNLIKELY(engine->tracker != nullptr))
        tracker_record_message(engine->tracker, task, message, side, time);
    engine_complete_request(engine, task, message->request_sets[side], time);
    message->request_sets[side] = REQUESTS_NONE;
    if (--message->incomplete_side_count == 0)
        pool_release(&engine->messages, message);
    else if (G_UNLIKELY(is_packing_enabled(engine)) && side == SIDE_SEND &&
             message->base.arrived != TIME_NEVER &&
             message->base.posted[SIDE_RECEIVE] == TIME_NEVER)
        engine_notify_unexpected(engine, &message->base);
}

void engine_notify_completed(Engine *engine, Message *message, Side side, Time time)
{
    complete_side(engine, (EngineMessage *)message, side, time);
}

void engine_reject_message(Engine *engine, const Message *message, const char *reason)
{
    guint32 site_id = ((const EngineMessage *)message)->site_ids[SIDE_SEND];
    if (engine->error == nullptr)
        source_set_error(engine->schedule->source, engine_get_site(engine, site_id)->span,
                         &engine->error, "%s", reason);
    engine->slice_budget = 0;
}

void engine_record_queue_delay(Engine *engine, Message *message, const Message *predecessor)
{
    if (engine->tracker != nullptr)
        tracker_record_queue_delay(engine->tracker, (EngineMessage *)message,
                                   (const EngineMessage *)predecessor);
}

void engine_add_link_delay(Engine *engine, Message *message, guint32 link, DelayCause cause,
                           Time duration)
{
    if (engine->tracker == nullptr || duration <= 0)
        return;
    LinkDelay **delays = &((EngineMessage *)message)->paths->delays.links;
    LinkDelay *delay = *delays;
    while (delay != nullptr && (delay->link != link || delay->cause != cause))
        delay = delay->next;
    if (delay == nullptr) {
        delay = spill_arena_alloc(engine->run->arena, sizeof *delay);
        *delay = (LinkDelay){.next = *delays, .link = link, .cause = cause};
        *delays = delay;
    }
    delay->duration = saturating_add(delay->duration, duration);
}

void consume_completed_receives(Engine *engine, Task *task)
{
    if (task->completed_receives == nullptr)
        return;
    if (task->record != nullptr)
        for (const CompletedReceive *receive = task->completed_receives; receive != nullptr;
             receive = receive->next)
            receive->send->receive_completed = task->clock;
    pool_release_list(&engine->completed_receives, g_steal_pointer(&task->completed_receives),
                      task->oldest_completed_receive);
}

static void subtract_sends(Engine *engine, guint32 sender, guint32 site_id, gint64 bytes,
                           gint64 count)
{
    count_sent(engine, sender, site_id, -count, -count * bytes);
    engine->run->unmatched_send_count += count;
}

void subtract_unmatched_sends(Engine *engine, const GPtrArray *unmatched)
{
    for (guint i = 0; i < unmatched->len; i++) {
        const EngineMessage *message = g_ptr_array_index(unmatched, i);
        if (message->tag >= 0 && message->base.posted[SIDE_SEND] != TIME_NEVER)
            subtract_sends(engine, message->base.tasks[SIDE_SEND], message->site_ids[SIDE_SEND],
                           message->base.bytes, 1 + message->merged_count);
    }
    for (guint32 task = 0; task < engine->run->task_count; task++) {
        for (const CompletedReceive *receive = engine->tasks[task].completed_receives;
             receive != nullptr; receive = receive->next) {
            subtract_sends(engine, receive->sender, receive->send_site_id, receive->bytes, 1);
            count_received(engine, task, -1, -receive->bytes);
        }
    }
}
