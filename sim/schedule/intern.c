#include "sim/schedule/intern.h"

#include <string.h>

/* Interning descriptors only saves memory. Their hash table grows when it is a quarter full, and at
 * its largest size is cleared instead. */
static constexpr guint MIN_CACHE_BITS = 6;
static constexpr guint MAX_CACHE_BITS = 16;
static constexpr guint MAX_CACHED_ARRAYS = 1 << 15;

struct InternTable {
    Schedule *schedule;
    guint32 statement_count;
    GPtrArray *last_attachments; /* by site */
    guint32 descriptor_count;
    GHashTable *groups;
    GHashTable *arrays;        /* a set of GBytes, whose data is in the arena */
    GPtrArray *communicators;  /* in order of first use */
    guint32 *descriptor_cache; /* a descriptor index plus 1, or 0 if empty */
    guint cache_bits;          /* the base-2 logarithm of its size */
};

static guint group_hash(gconstpointer key)
{
    const Group *group = key;
    guint hash = group->size;
    for (guint32 i = 0; i < group->size; i++)
        hash = hash * 1000003 + group->members[i];
    return hash;
}

static gboolean group_equal(gconstpointer first, gconstpointer second)
{
    const Group *a = first, *b = second;
    return a->size == b->size && memcmp(a->members, b->members, a->size * sizeof(guint32)) == 0;
}

InternTable *intern_table_new(Schedule *schedule)
{
    InternTable *intern_table = g_new0(InternTable, 1);
    intern_table->schedule = schedule;
    intern_table->cache_bits = MIN_CACHE_BITS;
    intern_table->descriptor_cache = g_new0(guint32, 1U << MIN_CACHE_BITS);
    intern_table->last_attachments = g_ptr_array_new();
    intern_table->groups = g_hash_table_new(group_hash, group_equal);
    intern_table->arrays =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, nullptr);
    intern_table->communicators = g_ptr_array_new();
    return intern_table;
}

static int compare_by_lowest_member(gconstpointer first, gconstpointer second)
{
    const Group *a = *(Group *const *)first, *b = *(Group *const *)second;
    return (int)a->members[0] - (int)b->members[0];
}

void intern_table_finish(InternTable *intern_table)
{
    g_ptr_array_sort(intern_table->communicators, compare_by_lowest_member); /* stable */
    for (guint i = 0; i < intern_table->communicators->len; i++)
        ((Group *)g_ptr_array_index(intern_table->communicators, i))->communicator = i + 1;

    g_ptr_array_unref(intern_table->communicators);
    g_hash_table_unref(intern_table->groups);
    g_hash_table_unref(intern_table->arrays);
    g_ptr_array_unref(intern_table->last_attachments);
    g_free(intern_table->descriptor_cache);
    g_free(intern_table);
}

static const char *get_mnemonic(const Site *site)
{
    /* The second of a pair is the asynchronous form. */
    static const char *const mnemonics[][2] = {
        [OP_AGGREGATE] = {"aggregate"},
        [OP_BACKEND] = {"backend"},
        [OP_COMPUTE] = {"compute"},
        [OP_LOG] = {"log"},
        [OP_NEWSTMT] = {"stmt"},
        [OP_OUTPUT] = {"output"},
        [OP_PROCSTMT] = {"assign"},
        [OP_RESET] = {"reset"},
        [OP_RESTORE] = {"restore"},
        [OP_SLEEP] = {"sleep"},
        [OP_STORE] = {"store"},
        [OP_TOUCH] = {"touch"},
        [OP_WAIT_ALL] = {"await"},
        [OP_ENTER_LOOP] = {"loop"},
        [OP_SEND] = {"send", "isend"},
        [OP_RECEIVE] = {"recv", "irecv"},
        [OP_SYNC] = {"sync", "isync"},
        [OP_MCAST] = {"multicast", "multicast"},
        [OP_REDUCE] = {"reduce", "ireduce"},
        [OP_GATHER] = {"gather", "igather"},
        [OP_SCATTER] = {"scatter", "iscatter"},
        [OP_ALLGATHER] = {"allgather", "iallgather"},
        [OP_ALLTOALL] = {"alltoall", "ialltoall"},
        [OP_REDUCE_SCATTER] = {"reduce_scatter", "ireduce_scatter"},
    };
    return site->is_region ? "region" : mnemonics[site->kind][site->is_async];
}

const Site *intern_add_site(InternTable *intern_table, const Site *fields)
{
    Site *site = g_memdup2(fields, sizeof *fields);
    const Site *parent = site->parent;
    site->id = intern_table->schedule->sites->len;
    site->depth = parent != nullptr ? parent->depth + 1 : 0;
    site->statement = parent != nullptr ? parent->statement : ++intern_table->statement_count;
    site->mnemonic = get_mnemonic(site);
    if (site->kind == OP_NEWSTMT)
        site->name = g_strdup_printf("stmt%u_L%u", site->statement, site->line);
    else if (!site->is_region)
        site->name = g_strdup_printf("%s_L%u", site->mnemonic, site->line);
    g_ptr_array_add(intern_table->schedule->sites, site);
    g_ptr_array_add(intern_table->last_attachments, nullptr);
    return site;
}

static bool descriptor_equal(const OpDescriptor *a, const OpDescriptor *b)
{
    return a->bytes == b->bytes && a->tag == b->tag && a->site == b->site && a->kind == b->kind &&
           a->warmup == b->warmup && a->root == b->root && a->group == b->group;
}

static guint32 descriptor_hash(const OpDescriptor *descriptor)
{
    guint64 hash = (guint64)descriptor->bytes * 0x9E3779B97F4A7C15 +
                   ((guint64)descriptor->tag + descriptor->root) * 0xC2B2AE3D27D4EB4F +
                   ((guint64)descriptor->site->id << 8 | descriptor->kind) * 0xD6E8FEB86659FD93;
    return (guint32)(hash >> 32);
}

static guint32 add_descriptor(InternTable *intern_table, const OpDescriptor *descriptor)
{
    Schedule *schedule = intern_table->schedule;
    guint32 index = intern_table->descriptor_count++;
    if (index == OPCODE_LOOP_BEGIN)
        g_error("failed to allocate more than %u distinct operations", index);
    if (index % DESCRIPTORS_PER_PAGE == 0)
        g_ptr_array_add(
            schedule->descriptor_pages,
            spill_arena_alloc(schedule->arena, DESCRIPTORS_PER_PAGE * sizeof(OpDescriptor)));
    OpDescriptor *page =
        g_ptr_array_index(schedule->descriptor_pages, index / DESCRIPTORS_PER_PAGE);
    page[index % DESCRIPTORS_PER_PAGE] = *descriptor;

    if (descriptor->group && descriptor->operands->block_sizes)
        ((Site *)schedule->sites->pdata[descriptor->site->id])->has_unequal_blocks = true;
    if (descriptor->state != STATE_RUNNING)
        schedule->max_message_bytes = MAX(schedule->max_message_bytes, descriptor->bytes);
    if (descriptor->state != STATE_RUNNING)
        schedule->max_tag =
            MAX(schedule->max_tag, descriptor->group ? descriptor->operands->tag : descriptor->tag);
    return index;
}

/* Returns the slot that holds `descriptor`, or else the empty one for it. */
static inline guint32 *find_slot(const InternTable *intern_table, const OpDescriptor *descriptor)
{
    guint32 *cache = intern_table->descriptor_cache;
    guint32 slot = descriptor_hash(descriptor) >> (32 - intern_table->cache_bits);
    while (cache[slot] != 0 &&
           !descriptor_equal(schedule_get_descriptor(intern_table->schedule, cache[slot] - 1),
                             descriptor))
        slot = (slot + 1) & ((1U << intern_table->cache_bits) - 1);
    return &cache[slot];
}

/* `slot` is the empty slot for `descriptor`. */
[[gnu::noinline]] static guint32 cache_descriptor(InternTable *intern_table,
                                                  const OpDescriptor *descriptor, guint32 *slot)
{
    guint32 index = add_descriptor(intern_table, descriptor);
    *slot = index + 1;
    if (*slot % (1U << (intern_table->cache_bits - 2)) != 0)
        return index;
    bool grows = intern_table->cache_bits < MAX_CACHE_BITS;
    intern_table->cache_bits += grows;
    g_free(intern_table->descriptor_cache);
    intern_table->descriptor_cache = g_new0(guint32, 1U << intern_table->cache_bits);
    for (guint32 i = grows ? 0 : index; i <= index; i++)
        *find_slot(intern_table, schedule_get_descriptor(intern_table->schedule, i)) = i + 1;
    return index;
}

guint32 intern_descriptor(InternTable *intern_table, const OpDescriptor *descriptor)
{
    guint32 *slot = find_slot(intern_table, descriptor);
    return *slot != 0 ? *slot - 1 : cache_descriptor(intern_table, descriptor, slot);
}

static Group *find_group(InternTable *intern_table, const guint32 *members, guint32 count)
{
    g_autofree Group *group = g_malloc(sizeof(Group) + count * sizeof(guint32));
    *group = (Group){.id = intern_table->schedule->groups->len, .size = count};
    memcpy(group->members, members, count * sizeof(guint32));
    Group *cached = g_hash_table_lookup(intern_table->groups, group);
    if (cached != nullptr)
        return cached;
    g_hash_table_add(intern_table->groups, group);
    g_ptr_array_add(intern_table->schedule->groups, group);
    return g_steal_pointer(&group);
}

const Group *intern_group(InternTable *intern_table, const guint32 *members, guint32 count)
{
    return find_group(intern_table, members, count);
}

const Group *intern_communicator(InternTable *intern_table, const guint32 *members, guint32 count)
{
    Group *group = find_group(intern_table, members, count);
    if (group->communicator == 0) {
        g_ptr_array_add(intern_table->communicators, group);
        group->communicator = intern_table->communicators->len;
    }
    return group;
}

gconstpointer intern_attachment(InternTable *intern_table, const Site *site, gconstpointer data,
                                gsize size)
{
    gpointer *last = &intern_table->last_attachments->pdata[site->id];
    if (size > 0 && (*last == nullptr || memcmp(*last, data, size) != 0))
        *last = memcpy(spill_arena_alloc(intern_table->schedule->arena, size), data, size);
    return *last;
}

gconstpointer intern_array(InternTable *intern_table, gconstpointer data, gsize size)
{
    g_autoptr(GBytes) key = g_bytes_new_static(data, size);
    GBytes *known = g_hash_table_lookup(intern_table->arrays, key);
    if (known != nullptr)
        return g_bytes_get_data(known, nullptr);
    if (g_hash_table_size(intern_table->arrays) == MAX_CACHED_ARRAYS)
        g_hash_table_remove_all(intern_table->arrays);
    gpointer copy = memcpy(spill_arena_alloc(intern_table->schedule->arena, size), data, size);
    g_hash_table_add(intern_table->arrays, g_bytes_new_static(copy, size));
    return copy;
}
