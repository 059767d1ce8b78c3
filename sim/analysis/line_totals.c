#include "sim/analysis/line_totals.h"

#include <string.h>

Time breakdown_sum_path(const TimeBreakdown *breakdown)
{
    Time sum = 0;
    for (Cost cost = 0; cost < COST_COUNT; cost++)
        sum += breakdown->path[cost];
    return sum;
}

static void add_site(LineTotals *line, const Run *run, const Site *site)
{
    const SiteTotals *totals = &run->site_totals[site->id];
    const TimeBreakdown *breakdown = &run->analysis->site_breakdowns[site->id];
    if (site->kind != OP_NEWSTMT && site->kind != OP_ENTER_LOOP)
        line->totals.count += totals->count;
    line->totals.messages += totals->messages;
    line->totals.bytes += totals->bytes;
    line->totals.time += totals->time;
    line->totals.waiting += totals->waiting;
    for (Cost cost = 0; cost < COST_COUNT; cost++)
        line->breakdown.path[cost] += breakdown->path[cost];
    for (WaitCause cause = 0; cause < WAIT_COUNT; cause++)
        line->breakdown.waiting[cause] += breakdown->waiting[cause];
}

static int compare_by_line(gconstpointer a, gconstpointer b)
{
    return (int)(*(const Site *const *)a)->line - (int)(*(const Site *const *)b)->line;
}

GArray *line_totals_new(const Run *run)
{
    g_autoptr(GPtrArray) sites = g_ptr_array_new();
    g_ptr_array_extend(sites, (GPtrArray *)run->sites, nullptr, nullptr);
    g_ptr_array_sort(sites, compare_by_line);

    GArray *lines = g_array_new(false, false, sizeof(LineTotals));
    for (guint i = 0; i < sites->len;) {
        Site *const *sorted = (Site *const *)sites->pdata;
        LineTotals line = {.line = sorted[i]->line};
        for (; i < sites->len && sorted[i]->line == line.line; i++)
            add_site(&line, run, sorted[i]);
        if (line.totals.count > 0 || breakdown_sum_path(&line.breakdown) > 0)
            g_array_append_val(lines, line);
    }
    return lines;
}

static int compare_by_line_and_routine(const AlgorithmUse *a, const AlgorithmUse *b)
{
    int order = compare_by_line(&a->site, &b->site);
    return order != 0 ? order : strcmp(a->routine, b->routine);
}

static int compare_by_algorithm(gconstpointer first, gconstpointer second)
{
    const AlgorithmUse *a = first, *b = second;
    int order = compare_by_line_and_routine(a, b);
    return order != 0 ? order : strcmp(a->algorithm, b->algorithm);
}

static int compare_by_min_bytes(gconstpointer first, gconstpointer second)
{
    const AlgorithmUse *a = first, *b = second;
    int order = compare_by_line_and_routine(a, b);
    return order != 0 ? order : (a->min_bytes > b->min_bytes) - (a->min_bytes < b->min_bytes);
}

GArray *line_algorithms_new(const Run *run)
{
    g_autoptr(GArray) sorted = g_array_copy((GArray *)run->algorithm_uses);
    g_array_sort(sorted, compare_by_algorithm);
    GArray *merged = g_array_new(false, false, sizeof(AlgorithmUse));
    AlgorithmUse *last = nullptr;
    for (guint i = 0; i < sorted->len; i++) {
        const AlgorithmUse *use = &g_array_index(sorted, AlgorithmUse, i);
        if (run->site_totals[use->site->id].count == 0)
            continue;
        if (last == nullptr || compare_by_algorithm(last, use) != 0) {
            g_array_append_vals(merged, use, 1);
            last = &g_array_index(merged, AlgorithmUse, merged->len - 1);
        }
        last->min_bytes = MIN(last->min_bytes, use->min_bytes);
        last->max_bytes = MAX(last->max_bytes, use->max_bytes);
    }
    g_array_sort(merged, compare_by_min_bytes);
    return merged;
}
