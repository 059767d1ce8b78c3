#include "backends/traces/ranklog/region_phases.h"

#include "base/hash.h"

/* In characters. parser.py makes a file name of a phase's name. */
static constexpr int MAX_NAME_LENGTH = 40;

bool site_is_in_loop(const Site *site)
{
    for (site = site->parent; site; site = site->parent)
        if (site->kind == OP_ENTER_LOOP && !site->is_region)
            return true;
    return false;
}

int region_marker_compare(gconstpointer first, gconstpointer second)
{
    const RegionMarker *a = first, *b = second;
    gsize a_offset = a->is_entry ? a->site->span.begin : a->site->span.end;
    gsize b_offset = b->is_entry ? b->site->span.begin : b->site->span.end;
    if (a_offset != b_offset)
        return a_offset < b_offset ? -1 : 1;
    /* Nested regions may end at the same offset. */
    return (int)b->site->depth - (int)a->site->depth;
}

/* parser.py splits at white space, fails on '/', and takes a line with "start" for a start. */
static char *make_phase_name(const char *text)
{
    GString *name = g_string_new(nullptr);
    for (int length = 0; *text && length < MAX_NAME_LENGTH; length++) {
        gunichar character = g_utf8_get_char(text);
        g_string_append_unichar(name, g_unichar_isalnum(character) ? character : '_');
        text = g_utf8_next_char(text);
    }
    g_string_replace(name, "start", "Start", 0);
    return g_string_free(name, false);
}

/* Iterates over one task's entries into the sites for which `is_candidate`, by Site.id, is set. */
typedef struct {
    TaskCursor cursor;
    const bool *is_candidate;
    guint64 statement_count; /* started so far */
} EntryCursor;

static EntryCursor start_entries(const Run *run, guint32 task, const bool *is_candidate)
{
    return (EntryCursor){task_cursor_start(run, task, CURSOR_MARKERS), is_candidate, 0};
}

/* Returns null at the end. */
static const Site *find_next_entry(EntryCursor *entries)
{
    for (Op op; task_cursor_next(&entries->cursor, &op);) {
        entries->statement_count += op.descriptor->kind == OP_NEWSTMT;
        if (op.descriptor->kind == OP_ENTER_LOOP && entries->is_candidate[op.descriptor->site->id])
            return op.descriptor->site;
    }
    return nullptr;
}

/* Returns the counts by Site.id. */
static guint64 *count_entries(const Run *run, guint32 task, const bool *is_candidate)
{
    guint64 *counts = g_new0(guint64, run->sites->len);
    EntryCursor entries = start_entries(run, task, is_candidate);
    for (const Site *site; (site = find_next_entry(&entries));)
        counts[site->id]++;
    return counts;
}

static bool has_candidate(const Run *run, const bool *is_candidate)
{
    return run->sites->len > 0 && memchr(is_candidate, true, run->sites->len) != nullptr;
}

static void remove_sites_with_unequal_counts(const Run *run, bool *is_candidate)
{
    g_autofree guint64 *expected_counts = count_entries(run, 0, is_candidate);
    for (guint32 task = 1; task < run->task_count && has_candidate(run, is_candidate); task++) {
        g_autofree guint64 *counts = count_entries(run, task, is_candidate);
        for (guint id = 0; id < run->sites->len; id++)
            is_candidate[id] &= counts[id] == expected_counts[id];
    }
}

/* Hashes the sequence of entries, each with the execution of a statement that it is in. */
static guint64 hash_entries(const Run *run, guint32 task, const bool *is_candidate)
{
    guint64 hash = 0;
    EntryCursor entries = start_entries(run, task, is_candidate);
    for (const Site *site; (site = find_next_entry(&entries));)
        hash = hash_splitmix64(hash_splitmix64(hash ^ site->id) ^ entries.statement_count);
    return hash;
}

static bool has_common_sequence(const Run *run, const bool *is_candidate)
{
    guint64 expected_hash = hash_entries(run, 0, is_candidate);
    for (guint32 task = 1; task < run->task_count; task++)
        if (hash_entries(run, task, is_candidate) != expected_hash)
            return false;
    return true;
}

/* Keeps the candidates that can be phases. Regions have priority over loops. */
static void select_candidates(const Run *run, bool *is_candidate)
{
    if (has_common_sequence(run, is_candidate))
        return;
    remove_sites_with_unequal_counts(run, is_candidate);
    if (!has_candidate(run, is_candidate) || has_common_sequence(run, is_candidate))
        return;
    for (guint id = 0; id < run->sites->len; id++)
        is_candidate[id] &= ((const Site *)run->sites->pdata[id])->is_region;
    if (!has_common_sequence(run, is_candidate))
        memset(is_candidate, false, run->sites->len);
}

RegionPhases *region_phases_new(const Run *run, bool includes_loops)
{
    RegionPhases *phases = g_new(RegionPhases, 1);
    *phases = (RegionPhases){g_ptr_array_new_with_free_func(g_free),
                             g_array_new(false, false, sizeof(RegionMarker))};
    g_ptr_array_set_size(phases->names, (gint)run->sites->len);
    g_autofree bool *is_candidate = g_new0(bool, run->sites->len);
    for (guint id = 0; id < run->sites->len; id++) {
        const Site *site = run->sites->pdata[id];
        if (!site->is_region && !(includes_loops && site->kind == OP_ENTER_LOOP))
            continue;
        is_candidate[id] = site_is_in_loop(site);
        if (!is_candidate[id]) {
            phases->names->pdata[id] = make_phase_name(site->name);
            const RegionMarker markers[] = {{site, true}, {site, false}};
            g_array_append_vals(phases->fixed_markers, markers, G_N_ELEMENTS(markers));
        }
    }
    g_array_sort(phases->fixed_markers, region_marker_compare);
    if (has_candidate(run, is_candidate))
        select_candidates(run, is_candidate);
    for (guint id = 0; id < run->sites->len; id++)
        if (is_candidate[id])
            phases->names->pdata[id] = make_phase_name(((const Site *)run->sites->pdata[id])->name);
    return phases;
}

void region_phases_free(RegionPhases *phases)
{
    g_ptr_array_unref(phases->names);
    g_array_unref(phases->fixed_markers);
    g_free(phases);
}
