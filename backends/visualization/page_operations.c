#include "backends/visualization/page_operations.h"

#include "backends/common/operation_sizes.h"
#include "backends/visualization/caption.h"

static constexpr gint64 TYPE_JSON_BYTES = 32;
static constexpr int MAX_VARINT_BYTES = 10;

typedef enum {
    LAYOUT_LOCAL,
    LAYOUT_PEER,
    LAYOUT_ALLTOALLV,
    LAYOUT_ARROW
} Layout;

/* The seven that change most often are first, so that their mask takes one byte. */
typedef enum {
    FIELD_DURATION,
    FIELD_PEER,
    FIELD_NEXT,
    FIELD_DEPARTURE,
    FIELD_FLIGHT,
    FIELD_BYTES,
    FIELD_TASK,
    FIELD_GAP,
    FIELD_RECEIVED_BYTES,
    FIELD_RECEIVE_END,
    FIELD_COUNT,
} Field;

typedef struct {
    Activity activity;
    Layout layout;
    guint32 line, region_id;
    OperationName name;
    /* Not part of the hash key. */
    guint32 index;
    gint64 previous_fields[FIELD_COUNT];
} OperationType;

struct EncodedOperations {
    guint32 count;
    GPtrArray *types; /* OperationType */
    GByteArray *records;
};

static guint hash_type(gconstpointer key)
{
    const OperationType *type = key;
    return g_str_hash(type->name.text) + 31 * type->line + 65599 * type->region_id;
}

static gboolean are_types_equal(gconstpointer left, gconstpointer right)
{
    const OperationType *a = left, *b = right;
    return a->activity == b->activity && a->layout == b->layout && a->line == b->line &&
           a->region_id == b->region_id && g_str_equal(a->name.text, b->name.text);
}

static Layout get_layout(const Bar *bar)
{
    if (bar_has_arrow(bar))
        return LAYOUT_ARROW;
    if (bar_is_collective(bar))
        return op_is_unequal_alltoall(&bar->op) ? LAYOUT_ALLTOALLV : LAYOUT_PEER;
    return op_is_message(&bar->op) ? LAYOUT_PEER : LAYOUT_LOCAL;
}

/* `type_set` has the elements of `types`. */
static OperationType *intern_type(GPtrArray *types, GHashTable *type_set, const Bar *bar)
{
    const OpDescriptor *descriptor = bar->op.descriptor;
    OperationType key = {
        .activity = bar->activity,
        .layout = get_layout(bar),
        .line = descriptor->site->line,
        .region_id = site_get_region_id(descriptor->site),
        .name = caption_format_operation(descriptor),
        .index = types->len,
    };
    OperationType *type = g_hash_table_lookup(type_set, &key);
    if (!type) {
        type = g_memdup2(&key, sizeof key);
        g_ptr_array_add(types, type);
        g_hash_table_add(type_set, type);
    }
    return type;
}

/* Returns, for each asynchronous receive, the end of the next await in `view->bars` or 0; and for
 * any other bar, its own end. */
static Time *compute_completion_times(const TimelineView *view)
{
    Time *times = g_new(Time, view->bars->len);
    Time await_end = 0;
    for (guint32 i = view->bars->len; i-- > 0;) {
        const Bar *bar = timeline_view_get_bar(view, i);
        const OpDescriptor *descriptor = bar->op.descriptor;
        if (descriptor->kind == OP_WAIT_ALL)
            await_end = bar->end;
        times[i] = descriptor->kind == OP_RECEIVE && descriptor->async ? await_end : bar->end;
    }
    return times;
}

/* `fields` must be zero-initialized. */
static void compute_fields(const TimelineView *view, guint32 index, Layout layout,
                           const Time *completion_times, gint64 fields[FIELD_COUNT])
{
    const Bar *bar = timeline_view_get_bar(view, index), *previous = index > 0 ? bar - 1 : nullptr;
    const Op *op = &bar->op;
    fields[FIELD_TASK] = op->task - (previous ? previous->op.task : 0);
    fields[FIELD_GAP] = op->posted - (previous && fields[FIELD_TASK] == 0 ? previous->end : 0);
    fields[FIELD_DURATION] = bar->end - op->posted;
    if (layout == LAYOUT_LOCAL)
        return;
    fields[FIELD_PEER] =
        (op_is_message(op) ? (gint64)op->peer : (gint64)op->descriptor->root) - op->task;
    fields[FIELD_NEXT] = bar->next_index == NO_BAR ? 0 : (gint64)bar->next_index - index;
    if (layout == LAYOUT_ALLTOALLV) {
        AlltoallTotals totals = op_sum_alltoall_blocks(op);
        fields[FIELD_BYTES] = totals.sent;
        fields[FIELD_RECEIVED_BYTES] = totals.received;
    } else {
        fields[FIELD_BYTES] = op_get_bytes(op);
    }
    if (bar_has_arrow(bar)) {
        fields[FIELD_DEPARTURE] = op->transfer_times->departed - op->posted;
        fields[FIELD_FLIGHT] = op->transfer_times->arrived - op->transfer_times->departed;
        fields[FIELD_RECEIVE_END] = op->receive_completed - completion_times[bar->next_index];
    }
}

/* LEB128. Returns the end of the output. */
static guint8 *append_varint(guint8 *out, guint64 bits)
{
    for (; bits >= 0x80; bits >>= 7)
        *out++ = (guint8)(bits | 0x80);
    *out++ = (guint8)bits;
    return out;
}

static void append_record(GByteArray *records, OperationType *type,
                          const gint64 fields[FIELD_COUNT])
{
    guint mask = 0;
    for (Field field = 0; field < FIELD_COUNT; field++)
        mask |= (guint)(fields[field] != type->previous_fields[field]) << field;
    guint8 record[(2 + FIELD_COUNT) * MAX_VARINT_BYTES];
    guint8 *out = append_varint(append_varint(record, type->index), mask);
    for (Field field = 0; field < FIELD_COUNT; field++)
        if (mask >> field & 1)
            out = append_varint(out, (guint64)ABS(fields[field]) << 1 | (fields[field] < 0));
    memcpy(type->previous_fields, fields, sizeof type->previous_fields);
    g_byte_array_append(records, record, (guint)(out - record));
}

EncodedOperations *encoded_operations_new(const TimelineView *view, gint64 max_bytes)
{
    g_autoptr(EncodedOperations) operations = g_new(EncodedOperations, 1);
    *operations = (EncodedOperations){view->bars->len, g_ptr_array_new_with_free_func(g_free),
                                      g_byte_array_new()};
    g_autoptr(GHashTable) type_set = g_hash_table_new(hash_type, are_types_equal);
    g_autofree Time *completion_times = compute_completion_times(view);
    for (guint32 i = 0; i < operations->count; i++) {
        OperationType *type =
            intern_type(operations->types, type_set, timeline_view_get_bar(view, i));
        gint64 fields[FIELD_COUNT] = {};
        compute_fields(view, i, type->layout, completion_times, fields);
        append_record(operations->records, type, fields);
    }
    return encoded_operations_get_bytes(operations) <= max_bytes ? g_steal_pointer(&operations)
                                                                 : nullptr;
}

gint64 encoded_operations_get_bytes(const EncodedOperations *operations)
{
    gint64 base64_bytes = ((gint64)operations->records->len + 2) / 3 * 4;
    return base64_bytes + TYPE_JSON_BYTES * (gint64)operations->types->len;
}

void encoded_operations_free(EncodedOperations *operations)
{
    g_ptr_array_unref(operations->types);
    g_byte_array_unref(operations->records);
    g_free(operations);
}

void encoded_operations_write(const EncodedOperations *operations, JsonWriter *json)
{
    json_break_line(json, 0);
    json_begin_object(json, "operations");
    json_write_int(json, "count", operations->count);
    json_begin_array(json, "types");
    for (guint i = 0; i < operations->types->len; i++) {
        const OperationType *type = operations->types->pdata[i];
        json_begin_array(json, nullptr);
        json_write_int(json, nullptr, type->activity);
        json_write_int(json, nullptr, type->line);
        json_write_unescaped_string(json, nullptr, type->name.text);
        json_write_int(json, nullptr, type->region_id);
        json_write_int(json, nullptr, type->layout);
        json_end_array(json);
    }
    json_end_array(json);
    g_autofree char *text = g_base64_encode(operations->records->data, operations->records->len);
    json_write_unescaped_string(json, "records", text);
    json_end_object(json);
}
