#include "backends/visualization/collective_summary.h"

#include <string.h>

struct CollectiveSummarizer {
    GTree *summaries;                /* owns its CollectiveSummary keys, which are the values too */
    const OpDescriptor *last_added;  /* or null */
    GHashTable *scanned_block_sizes; /* the set of v-form descriptors that were added */
};

OperationName collective_get_name(const OpDescriptor *descriptor)
{
    bool is_allreduce = descriptor->kind == OP_REDUCE && !descriptor->operands->reduce_group;
    OperationName name;
    g_snprintf(name.text, sizeof name.text, "%s%s%s", descriptor->async ? "i" : "",
               is_allreduce ? "allreduce" : collective_get_type(descriptor->kind)->name,
               descriptor->operands->block_sizes ? "v" : "");
    return name;
}

const char *collective_summary_get_block_unit(const CollectiveSummary *summary)
{
    switch (summary->site->kind) {
    case OP_GATHER:
    case OP_SCATTER:
    case OP_ALLGATHER:
        return "task";
    case OP_ALLTOALL:
        return "pair";
    default:
        return "";
    }
}

static int compare_by_line_and_name(gconstpointer first, gconstpointer second, gpointer)
{
    const CollectiveSummary *a = first, *b = second;
    if (a->site->line != b->site->line)
        return a->site->line < b->site->line ? -1 : 1;
    return strcmp(a->name.text, b->name.text);
}

CollectiveSummarizer *collective_summarizer_new(void)
{
    CollectiveSummarizer *summarizer = g_new0(CollectiveSummarizer, 1);
    summarizer->summaries = g_tree_new_full(compare_by_line_and_name, nullptr, g_free, nullptr);
    summarizer->scanned_block_sizes = g_hash_table_new(nullptr, nullptr);
    return summarizer;
}

static void add_size(CollectiveSummary *summary, gint64 bytes)
{
    summary->min_bytes = MIN(summary->min_bytes, bytes);
    summary->max_bytes = MAX(summary->max_bytes, bytes);
}

static void add_sizes(CollectiveSummary *summary, const OpDescriptor *descriptor)
{
    const gint64 *block_sizes = descriptor->operands->block_sizes;
    gsize member_count = descriptor->group->size;
    if (!block_sizes)
        add_size(summary, descriptor->bytes);
    else if (descriptor->kind == OP_ALLTOALL)
        for (gsize pair = 0; pair < member_count * member_count; pair++)
            add_size(summary, block_sizes[pair]);
    else
        for (gsize rank = 0; rank < member_count; rank++)
            add_size(summary, block_sizes[rank + 1] - block_sizes[rank]);
}

void collective_summarizer_add(CollectiveSummarizer *summarizer, const Op *op)
{
    const OpDescriptor *descriptor = op->descriptor;
    /* Rank 0 represents its instance. In a deadlock it may be the member that never enters. */
    if ((op->peer != 0 && !op->deadlocked) || descriptor == summarizer->last_added)
        return;
    summarizer->last_added = descriptor;
    if (descriptor->operands->block_sizes &&
        !g_hash_table_add(summarizer->scanned_block_sizes, (gpointer)descriptor))
        return;
    CollectiveSummary key = {descriptor->site, collective_get_name(descriptor), G_MAXINT64, 0};
    CollectiveSummary *summary = g_tree_lookup(summarizer->summaries, &key);
    if (!summary) {
        summary = g_memdup2(&key, sizeof key);
        g_tree_insert(summarizer->summaries, summary, summary);
    }
    add_sizes(summary, descriptor);
}

GArray *collective_summarizer_finish(CollectiveSummarizer *summarizer)
{
    GArray *summaries = g_array_new(false, false, sizeof(CollectiveSummary));
    for (GTreeNode *node = g_tree_node_first(summarizer->summaries); node;
         node = g_tree_node_next(node))
        g_array_append_vals(summaries, g_tree_node_key(node), 1);
    g_tree_unref(summarizer->summaries);
    g_hash_table_unref(summarizer->scanned_block_sizes);
    g_free(summarizer);
    return summaries;
}
