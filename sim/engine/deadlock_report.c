#include "sim/engine/deadlock_report.h"

#include "base/units.h"
#include "sim/engine/wait_for_graph.h"

static constexpr int MAX_NEAR_MISSES = 3;

typedef struct {
    Engine *engine;
    const Run *run;
    const GPtrArray *unmatched;
    const EngineMessage **awaited; /* by task */
    GString *text;
} DeadlockReport;

/* By the task that posted them, then in its order. */
static int compare_by_posting_task(gconstpointer first, gconstpointer second)
{
    const EngineMessage *a = *(const EngineMessage *const *)first,
                        *b = *(const EngineMessage *const *)second;
    Side side_a = get_posted_side(a), side_b = get_posted_side(b);
    if (a->base.tasks[side_a] != b->base.tasks[side_b])
        return a->base.tasks[side_a] < b->base.tasks[side_b] ? -1 : 1;
    return (a->base.posted[side_a] > b->base.posted[side_b]) -
           (a->base.posted[side_a] < b->base.posted[side_b]);
}

static void append_headline(DeadlockReport *report, const Site *site, const char *text)
{
    g_autofree char *located =
        source_format_diagnostic(report->run->schedule->source, site->span, "error", "%s", text);
    g_string_append_printf(report->text, "%s%s", report->text->len > 0 ? "\n" : "", located);
}

/* A list whose items after the first DEADLOCK_REPORT_MAX_LISTED are only counted, by source line.
 */
typedef struct {
    gint64 item_count;
    GTree *omitted_by_line;
} TruncatedList;

static int compare_lines(gconstpointer a, gconstpointer b)
{
    return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

/* Counts `added_count` items, and returns whether they are to be listed. Only omitted items may be
 * added several at a time. */
static bool list_try_add(TruncatedList *list, const Site *site, gint64 added_count)
{
    list->item_count += added_count;
    if (list->item_count <= DEADLOCK_REPORT_MAX_LISTED)
        return true;
    if (list->omitted_by_line == nullptr)
        list->omitted_by_line = g_tree_new(compare_lines);
    gpointer line = GUINT_TO_POINTER(site->line);
    gsize count = GPOINTER_TO_SIZE(g_tree_lookup(list->omitted_by_line, line));
    g_tree_insert(list->omitted_by_line, line, GSIZE_TO_POINTER(count + (gsize)added_count));
    return false;
}

static void list_append_remainder(TruncatedList *list, GString *text)
{
    if (list->omitted_by_line == nullptr)
        return;
    gint64 remaining = list->item_count - DEADLOCK_REPORT_MAX_LISTED;
    GTreeNode *node = g_tree_node_first(list->omitted_by_line);
    for (guint i = 0; node != nullptr && i < DEADLOCK_REPORT_MAX_LISTED;
         i++, node = g_tree_node_next(node)) {
        gint64 count = (gint64)GPOINTER_TO_SIZE(g_tree_node_value(node));
        g_string_append_printf(text, "\n  ... and %s more at line %u",
                               units_format_count(count).text,
                               GPOINTER_TO_UINT(g_tree_node_key(node)));
        remaining -= count;
    }
    if (remaining > 0)
        g_string_append_printf(text, "\n  ... and %s more at other lines",
                               units_format_count(remaining).text);
    g_tree_destroy(list->omitted_by_line);
}

static const BlockedTask *get_blocked_task(const Run *run, guint index)
{
    return &g_array_index(run->blocked_tasks, BlockedTask, index);
}

static const BlockedTask *get_cycle_task(const Run *run, guint index)
{
    return get_blocked_task(run, g_array_index(run->deadlock_cycle, guint32, index));
}

static void append_blocked_task(DeadlockReport *report, TruncatedList *list,
                                const BlockedTask *blocked)
{
    if (!list_try_add(list, blocked->site, 1))
        return;
    g_string_append_printf(report->text, "\n  %s %u, at line %u, %s", report->run->task_noun,
                           blocked->task, blocked->site->line, blocked->reason);
    if (report->engine->tasks[blocked->waits_for].descriptor == nullptr)
        g_string_append_printf(report->text, ", but %s %u has finished", report->run->task_noun,
                               blocked->waits_for);
}

static void append_blocked_tasks(DeadlockReport *report)
{
    const Run *run = report->run;
    g_autofree guint8 *in_cycle = g_new0(guint8, run->task_count);
    if (run->deadlock_cycle->len > 0) {
        TruncatedList list = {};
        g_string_append(report->text, run->deadlock_cycle->len == 1
                                          ? "\nThis task waits for itself:"
                                          : "\nThey wait in a cycle:");
        for (guint i = 0; i < run->deadlock_cycle->len; i++) {
            in_cycle[get_cycle_task(run, i)->task] = true;
            append_blocked_task(report, &list, get_cycle_task(run, i));
        }
        list_append_remainder(&list, report->text);
        if (run->deadlock_cycle->len < run->blocked_tasks->len)
            g_string_append(report->text, "\nAlso blocked:");
    }
    TruncatedList list = {};
    for (guint i = 0; i < run->blocked_tasks->len; i++)
        if (!in_cycle[get_blocked_task(run, i)->task])
            append_blocked_task(report, &list, get_blocked_task(run, i));
    list_append_remainder(&list, report->text);
}

/* Scores 3 for a different sender or receiver, and 1 for a different size or tag. */
static guint get_mismatch_score(const EngineMessage *a, const EngineMessage *b)
{
    return (a->base.tasks[SIDE_SEND] != b->base.tasks[SIDE_SEND] ? 3U : 0) +
           (a->base.tasks[SIDE_RECEIVE] != b->base.tasks[SIDE_RECEIVE] ? 3U : 0) +
           (a->base.bytes != b->base.bytes) + (a->tag != b->tag);
}

/* The unmatched send that is closest to an unmatched receive, or null if none is close. */
static const EngineMessage *find_nearest_send(const DeadlockReport *report,
                                              const EngineMessage *receive)
{
    const EngineMessage *nearest = nullptr;
    guint min_score = 4;
    for (guint i = 0; i < report->unmatched->len; i++) {
        const EngineMessage *send = g_ptr_array_index(report->unmatched, i);
        if (send->tag >= 0 && get_posted_side(send) == SIDE_SEND &&
            get_mismatch_score(send, receive) < min_score) {
            nearest = send;
            min_score = get_mismatch_score(send, receive);
        }
    }
    return nearest;
}

static void append_near_miss(DeadlockReport *report, const EngineMessage *receive,
                             const EngineMessage *send)
{
    g_autofree char *expected = format_message_contents(receive),
                    *sent = format_message_contents(send);
    GString *text = report->text;
    g_string_append_printf(text, "\nNear miss: %s %u waits for %s", report->run->task_noun,
                           receive->base.tasks[SIDE_RECEIVE], expected);
    if (send->base.tasks[SIDE_SEND] != receive->base.tasks[SIDE_SEND])
        g_string_append_printf(text, " from %s %u", report->run->task_noun,
                               receive->base.tasks[SIDE_SEND]);
    g_string_append_printf(text, "; %s %u sent %s", report->run->task_noun,
                           send->base.tasks[SIDE_SEND], sent);
    if (send->base.tasks[SIDE_RECEIVE] != receive->base.tasks[SIDE_RECEIVE])
        g_string_append_printf(text, " to %s %u", report->run->task_noun,
                               send->base.tasks[SIDE_RECEIVE]);
    g_string_append_printf(text, " at line %u.",
                           engine_get_site(report->engine, send->site_ids[SIDE_SEND])->line);
}

static void append_near_misses(DeadlockReport *report)
{
    guint examined_count = 0, reported_count = 0;
    for (guint i = 0; i < report->unmatched->len && reported_count < MAX_NEAR_MISSES; i++) {
        const EngineMessage *receive = g_ptr_array_index(report->unmatched, i);
        if (receive->tag < 0 || get_posted_side(receive) != SIDE_RECEIVE)
            continue;
        if (examined_count++ == DEADLOCK_REPORT_MAX_LISTED * DEADLOCK_REPORT_MAX_LISTED)
            break;
        const EngineMessage *send = find_nearest_send(report, receive);
        if (send != nullptr) {
            append_near_miss(report, receive, send);
            reported_count++;
        }
    }
    if (reported_count > 0)
        g_string_append(report->text,
                        "\nA receive matches only a message with its sender, size and tag.");
}

static void append_hints(DeadlockReport *report)
{
    const Run *run = report->run;
    bool is_send_ring = run->deadlock_cycle->len > 0;
    for (guint i = 0; i < run->deadlock_cycle->len; i++) {
        const Site *site = get_cycle_task(run, i)->site;
        is_send_ring &= site == get_cycle_task(run, 0)->site && site->is_implicit_receive;
    }
    if (is_send_ring)
        g_string_append(
            report->text,
            "\nWithin one SEND statement a task's receives come before its sends, so "
            "here no task reaches its send.\nSend ASYNCHRONOUSLY, and follow the statement "
            "with \"then all tasks await completion\".");

    bool rendezvous = false;
    guint candidate_count =
        run->deadlock_cycle->len > 0 ? run->deadlock_cycle->len : run->blocked_tasks->len;
    for (guint i = 0; i < candidate_count; i++) {
        const BlockedTask *blocked =
            run->deadlock_cycle->len > 0 ? get_cycle_task(run, i) : get_blocked_task(run, i);
        const EngineMessage *message = report->awaited[blocked->task];
        rendezvous |= message != nullptr && get_posted_side(message) == SIDE_SEND;
    }
    if (rendezvous) {
        const Model *model = report->engine->model;
        g_autofree char *rule = model->format_rendezvous_rule(model);
        g_string_append_printf(report->text,
                               "\nA send waits for its receiver when the message %s (rendezvous). "
                               "A pattern that works only\nbecause smaller messages are buffered "
                               "deadlocks at this size: post the receives first, or send "
                               "ASYNCHRONOUSLY.",
                               rule);
    }
}

static void report_deadlock(DeadlockReport *report)
{
    const Run *run = report->run;
    g_autofree char *text = g_strdup_printf("deadlock: %s %s blocked forever",
                                            units_format_count(run->blocked_tasks->len).text,
                                            run->blocked_tasks->len == 1 ? "task is" : "tasks are");
    append_headline(
        report,
        (run->deadlock_cycle->len > 0 ? get_cycle_task(run, 0) : get_blocked_task(run, 0))->site,
        text);
    append_blocked_tasks(report);
    append_hints(report);
}

static void report_unreceived(DeadlockReport *report)
{
    TruncatedList list = {};
    for (guint i = 0; i < report->unmatched->len; i++) {
        const EngineMessage *message = g_ptr_array_index(report->unmatched, i);
        if (get_posted_side(message) != SIDE_SEND || message->tag < 0)
            continue;
        const Site *site = engine_get_site(report->engine, message->site_ids[SIDE_SEND]);
        if (list.item_count == 0)
            append_headline(report, site, "leftover: a message is never received");
        if (!list_try_add(&list, site, 1 + message->merged_count))
            continue;
        g_autofree char *contents = format_message_contents(message);
        g_string_append_printf(report->text, "\n  %s %u, at line %u, sent %s to %s %u",
                               report->run->task_noun, message->base.tasks[SIDE_SEND], site->line,
                               contents, report->run->task_noun, message->base.tasks[SIDE_RECEIVE]);
    }
    list_append_remainder(&list, report->text);
}

static void report_unawaited(DeadlockReport *report)
{
    TruncatedList list = {};
    for (guint32 id = 0; id < report->run->task_count; id++) {
        guint32 site_id = report->engine->tasks[id].unawaited_site_id;
        if (site_id == 0)
            continue;
        const Site *site = engine_get_site(report->engine, site_id);
        if (list.item_count == 0)
            append_headline(report, site, "leftover: an asynchronous operation is never awaited");
        const char *noun = site->kind == OP_SEND      ? "send"
                           : site->kind == OP_RECEIVE ? "receive"
                                                      : collective_get_type(site->kind)->noun;
        if (list_try_add(&list, site, 1))
            g_string_append_printf(
                report->text,
                "\n  %s %u, at line %u, starts an asynchronous %s and does not await it",
                report->run->task_noun, id, site->line, noun);
    }
    list_append_remainder(&list, report->text);
    if (list.item_count > 0)
        g_string_append(report->text, "\nAdd \"then all tasks await completion\" after it.");
}

static bool has_deadlocked_task(const Engine *engine)
{
    for (guint32 id = 0; id < engine->run->task_count; id++)
        if (engine->tasks[id].descriptor != nullptr)
            return true;
    return false;
}

void report_deadlock_or_leftovers(Engine *engine, GPtrArray *unmatched)
{
    g_ptr_array_sort(unmatched, compare_by_posting_task);
    DeadlockReport report = {engine, engine->run, unmatched, nullptr, g_string_new(nullptr)};
    if (has_deadlocked_task(engine)) {
        report.awaited = build_wait_for_graph(engine, unmatched);
        report_deadlock(&report);
    } else {
        report_unreceived(&report);
        report_unawaited(&report);
    }
    append_near_misses(&report);
    g_free(report.awaited);
    engine->run->deadlock_report = g_string_free(report.text, report.text->len == 0);
}
