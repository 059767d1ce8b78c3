#include "sim/analysis/transfer_rates.h"

#include "base/containers/event_queue.h"
#include "base/containers/pool.h"
#include "sim/results/time_cursor.h"

static constexpr Time NS_PER_SECOND = TIME_S / TIME_NS;

typedef struct {
    ByteRate rate, reported_rate;
} RateCounter;

typedef struct {
    const TransferObserver *observer;
    gpointer data;
    EventQueue *queue;          /* each Transfer twice, with sequence number 2 * id + TransferEnd */
    RateCounter (*counters)[2]; /* by task and TransferEnd */
    Pool transfers;
} TransferReplay;

static void add_transfer(TransferReplay *replay, const Op *send)
{
    guint64 departed = time_to_ns(send->transfer_times->departed);
    guint64 arrived = time_to_ns(send->transfer_times->arrived);
    gint64 bytes = send->descriptor->bytes;
    Transfer *transfer = pool_alloc(&replay->transfers);
    *transfer = (Transfer){
        .id = send->id,
        .bytes = bytes,
        .tasks = {send->task, send->peer},
        .duration = arrived - departed,
        .rate = arrived > departed ? (ByteRate)bytes * NS_PER_SECOND / (arrived - departed) : 0,
    };
    event_queue_push(replay->queue, (Time)departed, 2 * (guint64)send->id + TRANSFER_SENDER,
                     transfer);
    event_queue_push(replay->queue, (Time)arrived, 2 * (guint64)send->id + TRANSFER_RECEIVER,
                     transfer);
}

static void report_transfer_event(TransferReplay *replay, const Transfer *transfer, TransferEnd end)
{
    ByteRate rate_delta = end == TRANSFER_SENDER ? transfer->rate : -transfer->rate;
    replay->counters[transfer->tasks[TRANSFER_SENDER]][TRANSFER_SENDER].rate += rate_delta;
    replay->counters[transfer->tasks[TRANSFER_RECEIVER]][TRANSFER_RECEIVER].rate += rate_delta;
    replay->observer->on_transfer_event(replay->data, transfer, end);
}

static void report_rate_change(TransferReplay *replay, const Transfer *transfer, TransferEnd end)
{
    guint32 task = transfer->tasks[end];
    RateCounter *counter = &replay->counters[task][end];
    if (counter->rate == counter->reported_rate)
        return;
    counter->reported_rate = counter->rate;
    replay->observer->on_rate_change(replay->data, task, end, counter->rate);
}

static bool report_next_timestamp(TransferReplay *replay)
{
    Time now = 0;
    const QueuedEvent *events = nullptr;
    gsize count = event_queue_pop(replay->queue, &now, &events);
    if (!replay->observer->on_time_change(replay->data, (guint64)now))
        return false;
    for (gsize i = 0; i < count; i++)
        report_transfer_event(replay, events[i].item, (TransferEnd)(events[i].sequence_number % 2));
    for (gsize i = 0; i < count; i++) {
        report_rate_change(replay, events[i].item, TRANSFER_SENDER);
        report_rate_change(replay, events[i].item, TRANSFER_RECEIVER);
        if (events[i].sequence_number % 2 == TRANSFER_RECEIVER)
            pool_release(&replay->transfers, events[i].item);
    }
    return true;
}

static bool report_events_before(TransferReplay *replay, Time ns)
{
    for (Time next; (next = event_queue_peek_time(replay->queue)) != TIME_NEVER && next < ns;) {
        if (!report_next_timestamp(replay))
            return false;
    }
    return true;
}

/* A message departs no earlier than its send is posted, so all transfer events before the time of
 * an entry are already queued. */
static void replay_sends(TransferReplay *replay, const Run *run)
{
    g_autofree TaskCursor *tasks = g_new(TaskCursor, run->task_count);
    for (guint32 task = 0; task < run->task_count; task++)
        tasks[task] = task_cursor_start(run, task, CURSOR_EVENTS);
    g_autoptr(TimeCursor) cursor = time_cursor_new(run, CURSOR_EVENTS);
    for (TimeWindow window; time_cursor_next(cursor, &window);) {
        for (const TimelineEntry *entry = window.begin; entry < window.end; entry++) {
            if (!report_events_before(replay, (Time)time_to_ns(entry->time)))
                return;
            Op op;
            if (task_cursor_next(&tasks[entry->task], &op) && entry_is_message(entry))
                add_transfer(replay, &op);
        }
    }
    report_events_before(replay, TIME_MAX);
}

void replay_transfers(const Run *run, const TransferObserver *observer, gpointer data)
{
    if (run->message_count == 0)
        return;
    TransferReplay replay = {
        .observer = observer,
        .data = data,
        .queue = event_queue_new(),
        .counters = g_malloc0_n(run->task_count, sizeof *replay.counters),
        .transfers = POOL_OF(Transfer),
    };
    replay_sends(&replay, run);
    event_queue_free(replay.queue);
    g_free(replay.counters);
    pool_clear(&replay.transfers);
}
