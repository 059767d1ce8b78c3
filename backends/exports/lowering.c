#include "backends/exports/lowering.h"

#include "sim/collectives/steps.h"

/* The pattern's own tags are never negative. Asynchronous collectives on different groups progress
 * concurrently, so each group has its own tag, counting down from TAG_FIRST_GROUP. */
static constexpr int TAG_COLLECTIVE = -1;
static constexpr int TAG_SIGNAL = -2;
static constexpr int TAG_FIRST_GROUP = -3;

static constexpr int TAG_CACHE_SIZE = 251;

typedef struct {
    gint64 tag, bytes;
    guint32 exported_tag;
} TagMapping;

struct Lowering {
    const Run *run;
    GHashTable *tags;                            /* a set of TagMapping */
    const TagMapping *tag_cache[TAG_CACHE_SIZE]; /* direct-mapped; avoids most hash table lookups */

    TaskCursor cursor;
    guint64 primitive_count;
    GArray *pending;     /* Primitive: started and not yet awaited */
    guint awaited_count; /* trailing entries of `pending` that the previous primitive awaited */

    Op op;
    bool in_collective; /* `op` is a collective with remaining steps */
    StepCursor steps;
    guint first_collective_request; /* index in `pending` */
};

static guint tag_mapping_hash(gconstpointer key)
{
    const TagMapping *tag = key;
    return (guint)(((guint64)tag->tag * 1000003 + (guint64)tag->bytes) * 0x9E3779B97F4A7C15 >> 32);
}

static gboolean tag_mapping_equal(gconstpointer first, gconstpointer second)
{
    const TagMapping *a = first, *b = second;
    return a->tag == b->tag && a->bytes == b->bytes;
}

Lowering *lowering_new(const Run *run)
{
    Lowering *self = g_new0(Lowering, 1);
    self->run = run;
    self->tags = g_hash_table_new_full(tag_mapping_hash, tag_mapping_equal, g_free, nullptr);
    self->pending = g_array_new(false, false, sizeof(Primitive));
    return self;
}

void lowering_free(Lowering *self)
{
    g_hash_table_unref(self->tags);
    g_array_unref(self->pending);
    g_free(self);
}

void lowering_start_task(Lowering *self, guint32 task)
{
    self->cursor = task_cursor_start(self->run, task, CURSOR_EVENTS);
    self->primitive_count = 0;
    self->awaited_count = self->pending->len;
    self->in_collective = false;
}

static guint32 get_exported_tag(Lowering *self, gint64 tag, gint64 bytes)
{
    TagMapping key = {tag, bytes, 0};
    const TagMapping **tag_cache = &self->tag_cache[tag_mapping_hash(&key) % TAG_CACHE_SIZE];
    if (!*tag_cache || !tag_mapping_equal(*tag_cache, &key))
        *tag_cache = g_hash_table_lookup(self->tags, &key);
    if (!*tag_cache) {
        key.exported_tag = g_hash_table_size(self->tags);
        TagMapping *added = g_memdup2(&key, sizeof key);
        g_hash_table_add(self->tags, added);
        *tag_cache = added;
    }
    return (*tag_cache)->exported_tag;
}

guint32 lowering_get_signal_tag(Lowering *self)
{
    return get_exported_tag(self, TAG_SIGNAL, 0);
}

guint64 lowering_allocate_number(Lowering *self)
{
    return ++self->primitive_count;
}

/* Each of these returns whether it set `primitive`. */

static bool lower_message(Lowering *self, const Step *step, gint64 tag, Primitive *primitive)
{
    *primitive = (Primitive){
        .kind = step->kind == STEP_SEND ? PRIMITIVE_SEND : PRIMITIVE_RECEIVE,
        .blocking = step->blocking,
        .number = lowering_allocate_number(self),
        .peer = step->peer,
        .tag = get_exported_tag(self, tag, step->bytes),
        .bytes = step->bytes,
    };
    if (!step->blocking)
        g_array_append_vals(self->pending, primitive, 1);
    return true;
}

static bool lower_wait(Lowering *self, guint first, Primitive *primitive)
{
    self->awaited_count = self->pending->len - first;
    if (self->awaited_count == 0)
        return false;
    *primitive = (Primitive){.kind = PRIMITIVE_WAIT,
                             .awaited = &g_array_index(self->pending, Primitive, first),
                             .awaited_count = self->awaited_count,
                             .awaits_all = first == 0};
    return true;
}

static bool lower_step(Lowering *self, gint64 tag, Primitive *primitive)
{
    Step step;
    self->in_collective =
        collective_next_step(self->op.descriptor, self->op.task, &self->steps, &step);
    if (!self->in_collective)
        return false;
    if (step.kind == STEP_WAIT)
        return lower_wait(self, self->first_collective_request, primitive);
    return lower_message(self, &step, tag, primitive);
}

static bool continue_collective(Lowering *self, Primitive *primitive)
{
    if (!self->op.descriptor->async)
        return lower_step(self, TAG_COLLECTIVE, primitive);
    const Group *group = self->op.descriptor->group;
    if (!lower_step(self, TAG_FIRST_GROUP - (gint64)group->id, primitive))
        *primitive = (Primitive){.kind = PRIMITIVE_FINISH};
    else if (primitive->kind == PRIMITIVE_WAIT)
        primitive->awaits_all = true;
    primitive->group = group;
    return true;
}

static bool begin_collective(Lowering *self, Primitive *primitive)
{
    const OpDescriptor *descriptor = self->op.descriptor;
    if (descriptor->async) {
        *primitive = (Primitive){.kind = PRIMITIVE_START,
                                 .number = lowering_allocate_number(self),
                                 .group = descriptor->group};
        g_array_append_vals(self->pending, primitive, 1);
    }
    self->in_collective = true;
    self->steps = (StepCursor){};
    self->first_collective_request = self->pending->len;
    return descriptor->async || continue_collective(self, primitive);
}

static bool lower_op(Lowering *self, Primitive *primitive)
{
    const OpDescriptor *descriptor = self->op.descriptor;
    if (op_kind_is_collective(descriptor->kind))
        return begin_collective(self, primitive);
    switch (descriptor->kind) {
    case OP_SEND:
    case OP_RECEIVE: {
        Step step = {descriptor->kind == OP_SEND ? STEP_SEND : STEP_RECEIVE, !descriptor->async,
                     self->op.peer, descriptor->bytes};
        return lower_message(self, &step, descriptor->tag, primitive);
    }
    case OP_WAIT_ALL:
        return lower_wait(self, 0, primitive);
    default:
        if (self->op.compute_time == 0)
            return false;
        *primitive = (Primitive){.kind = PRIMITIVE_COMPUTE,
                                 .blocking = true,
                                 .number = lowering_allocate_number(self),
                                 .duration = self->op.compute_time};
        return true;
    }
}

bool lowering_next(Lowering *self, Primitive *primitive)
{
    if (self->awaited_count > 0)
        g_array_set_size(self->pending, self->pending->len - self->awaited_count);
    self->awaited_count = 0;
    if (self->in_collective && continue_collective(self, primitive))
        return true;
    while (task_cursor_next(&self->cursor, &self->op))
        if (lower_op(self, primitive))
            return true;
    return false;
}

bool has_asynchronous_collectives(const Run *run)
{
    for (guint id = 0; id < run->sites->len; id++) {
        const Site *site = g_ptr_array_index(run->sites, id);
        if (site->is_async && op_kind_is_collective(site->kind))
            return true;
    }
    return false;
}
