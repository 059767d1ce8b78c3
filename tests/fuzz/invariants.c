/* Invariants of every run, for any pattern and settings. */
#include "sim/analysis/critical_path.h"
#include "sim/results/collective_messages.h"
#include "sim/results/time_cursor.h"
#include "tests/fuzz/targets.h"

static void check_totals(const Run *run)
{
    gint64 sent = 0, received = 0, bytes_sent = 0, bytes_received = 0;
    for (guint32 task = 0; task < run->task_count; task++) {
        const TaskTotals *totals = &run->task_totals[task];
        g_assert_cmpint(totals->end, <=, run->end);
        if (run->task_breakdowns != nullptr) {
            const TaskBreakdown *times = &run->task_breakdowns[task];
            Time unaccounted = totals->end - times->computing - times->overhead - times->waiting;
            g_assert_true(run->settings.inter_event_delay > 0 ? unaccounted >= 0
                                                              : unaccounted == 0);
        }
        sent += totals->messages_sent;
        received += totals->messages_received;
        bytes_sent += totals->bytes_sent;
        bytes_received += totals->bytes_received;
    }
    g_assert_true(sent == run->message_count && received == run->message_count);
    g_assert_true(bytes_sent == run->total_bytes && bytes_received == run->total_bytes);
    gint64 collective_count = 0;
    for (CollectiveKind kind = 0; kind < COLLECTIVE_KIND_COUNT; kind++)
        collective_count += run->collective_counts[kind];
    g_assert_cmpint(collective_count, ==, run->collective_count);
}

static void check_collective_messages(const Run *run)
{
    gint64 count = 0, bytes = 0;
    for (guint32 sender = 0; sender < run->task_count; sender++) {
        CollectiveMessageCursor cursor = collective_message_cursor_start(run, sender);
        for (const CollectiveMessage *message; (message = collective_message_cursor_next(&cursor));
             count++) {
            const Site *site = run->sites->pdata[message->site_id];
            g_assert_true(op_kind_is_collective(site->kind));
            g_assert_cmpuint(message->receiver, <, run->task_count);
            g_assert_cmpint(message->bytes, >=, 0);
            g_assert_cmpint(message->departed, <=, message->arrived);
            /* An asynchronous collective that is never awaited may outlast the run. */
            if (!site->is_async || run->deadlock_report == nullptr)
                g_assert_cmpint(message->arrived, <=, run->end);
            bytes = saturating_add(bytes, message->bytes);
        }
    }
    g_assert_true(count == run->collective_message_count && bytes == run->collective_bytes);
}

static void check_operation(const Run *run, const Op *op)
{
    g_assert_cmpint(op->posted, <=, op->completed);
    g_assert_cmpint(op->completed, <=, run->end);
    if (op->receive_completed == TIME_NEVER)
        return;
    g_assert_cmpint(op->descriptor->kind, ==, OP_SEND);
    g_assert_cmpint(op->posted, <=, op->receive_completed);
    if (run->settings.record_flags & RECORD_TRANSFER_TIMES) {
        g_assert_cmpint(op->posted, <=, op->transfer_times->departed);
        g_assert_cmpint(op->transfer_times->departed, <=, op->transfer_times->arrived);
        g_assert_cmpint(op->transfer_times->arrived, <=, op->receive_completed);
    }
}

static void check_timeline(const Run *run)
{
    gsize task_order_count = 0, time_order_count = 0;
    for (guint32 task = 0; task < run->task_count; task++) {
        TaskCursor cursor = task_cursor_start(run, task, CURSOR_EVENTS);
        for (Op op; task_cursor_next(&cursor, &op); task_order_count++)
            check_operation(run, &op);
    }
    g_autoptr(TimeCursor) cursor = time_cursor_new(run, CURSOR_EVENTS);
    Time previous = 0;
    for (TimeWindow window; time_cursor_next(cursor, &window);) {
        for (const TimelineEntry *entry = window.begin; entry < window.end; entry++) {
            g_assert_cmpint(previous, <=, entry->time);
            previous = entry->time;
            time_order_count++;
        }
    }
    g_assert_cmpuint(task_order_count, ==, time_order_count);
}

static void check_critical_path(const Run *run)
{
    Time length = 0;
    for (int cost = 0; cost < COST_COUNT; cost++) {
        g_assert_cmpint(run->analysis->total.path[cost], >=, 0);
        length += run->analysis->total.path[cost];
    }
    g_assert_cmpint(length, ==, run->end);
}

Run *fuzz_checked_run(const Program *program, Settings settings)
{
    settings.max_events = MIN(settings.max_events, FUZZ_MAX_EVENTS);
    g_autoptr(GError) error = nullptr;
    Run *run = run_simulate(program, &settings, &error);
    g_assert_true((run == nullptr) == (error != nullptr));
    if (!run)
        return nullptr;
    check_totals(run);
    if (run->timeline)
        check_timeline(run);
    if (run->first_collective_messages)
        check_collective_messages(run);
    if (run->analysis)
        check_critical_path(run);
    return run;
}

void fuzz_check_file_error(const GError *error, const Source *source)
{
    g_assert_true(g_str_has_prefix(error->message, source->name));
    g_assert_true(g_utf8_validate(error->message, -1, nullptr));
}
