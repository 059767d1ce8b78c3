#include "backends/visualization/window_selection.h"

struct WindowSelection {
    const TimelineView *view;
    GHashTable *keys;       /* gint64, from get_key() */
    GHashTable *peer_tasks; /* the ends of the selected messages */
    gint64 visible_count, max_count;
};

/* Positive for a message, negative for a collective instance, and 0 if `op` has no partner. */
static gint64 get_key(const Op *op)
{
    if (op_kind_is_collective(op->descriptor->kind))
        return -1 - op->id;
    return op_is_message(op) ? op->id : 0;
}

static bool is_within_limit(const WindowSelection *selection)
{
    return MAX(selection->visible_count, g_hash_table_size(selection->keys)) <=
           selection->max_count;
}

static void select_partners(WindowSelection *selection, const Op *op)
{
    gint64 key = get_key(op);
    if (key == 0 || !is_within_limit(selection))
        return;
    g_hash_table_add(selection->keys, g_memdup2(&key, sizeof key));
    if (op_is_message(op)) {
        g_hash_table_add(selection->peer_tasks, GUINT_TO_POINTER(op->task));
        g_hash_table_add(selection->peer_tasks, GUINT_TO_POINTER(op->peer));
    }
}

static bool is_transfer_visible(const TimelineView *view, const Op *op)
{
    return op->descriptor->kind == OP_SEND && op->receive_completed != TIME_NEVER &&
           timeline_view_has_transfer(view, op->task, op->peer, op->transfer_times->departed,
                                      op->transfer_times->arrived);
}

/* Selects the asynchronous receives and collectives from `cursor` up to the next await. */
static void select_awaited(WindowSelection *selection, TaskCursor cursor)
{
    for (Op op; task_cursor_next(&cursor, &op) && op.descriptor->kind != OP_WAIT_ALL;)
        if (op.descriptor->async && op.descriptor->kind != OP_SEND)
            select_partners(selection, &op);
}

static void scan_task(WindowSelection *selection, CollectiveSummarizer *summarizer, guint32 task)
{
    const TimelineView *view = selection->view;
    TaskCursor cursor = task_cursor_start(view->run, task, CURSOR_EVENTS), after_await = cursor;
    for (Op op; task_cursor_next(&cursor, &op);) {
        if (op_kind_is_collective(op.descriptor->kind))
            collective_summarizer_add(summarizer, &op);
        if (op.descriptor->kind == OP_NEWSTMT || !is_within_limit(selection))
            continue;
        bool is_visible = timeline_view_has_operation(view, &op);
        selection->visible_count += is_visible;
        if (is_visible || is_transfer_visible(view, &op))
            select_partners(selection, &op);
        if (op.descriptor->kind == OP_WAIT_ALL) {
            if (is_visible)
                select_awaited(selection, after_await);
            after_await = cursor;
        }
    }
}

WindowSelection *window_selection_new(const TimelineView *view, CollectiveSummarizer *summarizer,
                                      gint64 max_count)
{
    g_autoptr(WindowSelection) selection = g_new(WindowSelection, 1);
    *selection = (WindowSelection){
        .view = view,
        .keys = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, nullptr),
        .peer_tasks = g_hash_table_new(nullptr, nullptr),
        .max_count = max_count,
    };
    for (guint32 task = 0; task < view->run->task_count; task++) {
        scan_task(selection, summarizer, task);
        timeline_release_pages_periodically(view->run, task);
    }
    return is_within_limit(selection) ? g_steal_pointer(&selection) : nullptr;
}

void window_selection_free(WindowSelection *selection)
{
    g_hash_table_unref(selection->keys);
    g_hash_table_unref(selection->peer_tasks);
    g_free(selection);
}

bool window_selection_has_task(const WindowSelection *selection, guint32 task)
{
    return timeline_view_has_task(selection->view, task) ||
           g_hash_table_contains(selection->peer_tasks, GUINT_TO_POINTER(task));
}

bool window_selection_has_operation(const WindowSelection *selection, const Op *op)
{
    gint64 key = get_key(op);
    return timeline_view_has_operation(selection->view, op) ||
           ((op_is_message(op) || timeline_view_has_task(selection->view, op->task)) &&
            g_hash_table_contains(selection->keys, &key));
}
