/* Sums the steps that the writers of instrumented traces format. Times are the sums of differences
 * between whole nanoseconds, which is what a parser of those traces computes. */
#include "backends/reports/truth_instrument.h"

#include "backends/common/instrument/step_iterator.h"

/* Of a function, or of all functions with one name. */
typedef struct {
    gint64 count;
    TimeSum inclusive_ns, exclusive_ns;
} FunctionTotals;

typedef struct {
    JsonWriter *json;
    const InstrumentModel *model;
    FunctionTotals *sites; /* by Site.id; for a site that makes MPI calls, of those calls */
    FunctionTotals main, calls[MPI_FUNCTION_COUNT];
    TimeSum counters[HARDWARE_COUNTER_COUNT];
    gint64 flush_count, derived_datatype_count, internode_bytes;
    guint64 *thread_ns; /* by thread, for the current task */
} InstrumentTotals;

/* json_write_int() for a sum that may exceed 64 bits. */
static void write_sum(JsonWriter *json, const char *key, TimeSum sum)
{
    json_write_time(json, key, sum * TIME_NS);
}

static FunctionTotals *get_function_totals(InstrumentTotals *totals, const Site *site)
{
    return site ? &totals->sites[site->id] : &totals->main;
}

/* Adds `ns`, which is negative on entering a scope, to `function` and as a callee to `caller`. */
static void add_time(FunctionTotals *function, FunctionTotals *caller, TimeSum ns)
{
    function->inclusive_ns += ns;
    function->exclusive_ns += ns;
    if (function != caller)
        caller->exclusive_ns -= ns;
}

static gint64 get_internode_bytes(const InstrumentModel *model, const Op *op)
{
    return op->receive_completed != TIME_NEVER &&
                   instrument_get_node(model, op->task) != instrument_get_node(model, op->peer)
               ? op->descriptor->bytes
               : 0;
}

static void add_step(InstrumentTotals *totals, const StepIterator *iterator)
{
    const Step *step = &iterator->step;
    FunctionTotals *function = get_function_totals(totals, step->site);
    FunctionTotals *caller = get_function_totals(totals, step->site ? step->site->parent : nullptr);
    switch (step->kind) {
    case STEP_ENTER:
        function->count++;
        add_time(function, caller, -(TimeSum)step->begin);
        break;
    case STEP_LEAVE:
        add_time(function, caller, step->end);
        break;
    case STEP_LOCAL:
        function->count++;
        add_time(function, caller, step->end - step->begin);
        for (guint32 thread = 0; step->is_computation && thread < totals->model->thread_count;
             thread++)
            totals->thread_ns[thread] += step_iterator_get_thread_ns(iterator, thread);
        break;
    case STEP_CALL:
        function->count += step->site != nullptr;
        totals->internode_bytes +=
            step->site ? get_internode_bytes(totals->model, &iterator->spans.op) : 0;
        totals->calls[step->function].count++;
        totals->derived_datatype_count += step->has_derived_datatype;
        add_time(&totals->calls[step->function], caller, step->end - step->begin);
        break;
    default:
        totals->flush_count += step->kind == STEP_FLUSH;
    }
}

static void write_thread(InstrumentTotals *totals, const CounterRates *rates, guint32 task,
                         guint32 thread)
{
    JsonWriter *json = totals->json;
    json_break_line(json, 3);
    json_begin_object(json, nullptr);
    json_write_int(json, "task", task);
    json_write_int(json, "thread", thread);
    json_write_int(json, "compute_ns", (gint64)totals->thread_ns[thread]);
    if (instrument_has(totals->model, FEATURE_COUNTERS)) {
        json_begin_object(json, "counters");
        for (HardwareCounter counter = 0; counter < HARDWARE_COUNTER_COUNT; counter++) {
            guint64 value = counter_rates_get_value(rates, counter, totals->thread_ns[thread]);
            totals->counters[counter] += value;
            json_write_int(json, hardware_counter_get_name(counter), (gint64)value);
        }
        json_end_object(json);
    }
    json_end_object(json);
}

/* Also accumulates `totals`. */
static void write_threads(InstrumentTotals *totals)
{
    const InstrumentModel *model = totals->model;
    json_break_line(totals->json, 2);
    json_begin_array(totals->json, "per_thread");
    for (guint32 task = 0; task < model->run->task_count && !totals->json->sink->failed; task++) {
        memset(totals->thread_ns, 0, model->thread_count * sizeof *totals->thread_ns);
        for (StepIterator iterator = step_iterator_start(model, task);
             step_iterator_next(&iterator);)
            add_step(totals, &iterator);
        CounterRates rates = instrument_get_counter_rates(model, task);
        for (guint32 thread = 0; thread < model->thread_count; thread++)
            write_thread(totals, &rates, task, thread);
        timeline_release_pages_periodically(model->run, task);
    }
    json_end_array(totals->json);
}

static void write_counters(const InstrumentTotals *totals)
{
    json_break_line(totals->json, 2);
    json_begin_object(totals->json, "counters");
    for (HardwareCounter counter = 0; counter < HARDWARE_COUNTER_COUNT; counter++)
        write_sum(totals->json, hardware_counter_get_name(counter), totals->counters[counter]);
    json_end_object(totals->json);
}

static void write_calls(const InstrumentTotals *totals)
{
    JsonWriter *json = totals->json;
    json_break_line(json, 2);
    json_begin_object(json, "calls");
    for (MpiFunction function = 0; function < MPI_FUNCTION_COUNT; function++) {
        if (totals->calls[function].count == 0)
            continue;
        json_break_line(json, 3);
        json_begin_object(json, mpi_function_get_name(function));
        json_write_int(json, "count", totals->calls[function].count);
        write_sum(json, "time_ns", totals->calls[function].inclusive_ns);
        json_end_object(json);
    }
    json_end_object(json);
}

static void write_region(JsonWriter *json, const char *name, const char *kind,
                         const FunctionTotals *totals)
{
    if (totals->count == 0)
        return;
    json_break_line(json, 3);
    json_begin_object(json, nullptr);
    json_write_string(json, "name", name);
    json_write_unescaped_string(json, "kind", kind);
    json_write_int(json, "count", totals->count);
    write_sum(json, "inclusive_ns", totals->inclusive_ns);
    write_sum(json, "exclusive_ns", totals->exclusive_ns);
    json_end_object(json);
}

/* Moves the totals of each site to the first site of the same name and kind. */
static void merge_equal_names(InstrumentTotals *totals)
{
    const GPtrArray *sites = totals->model->run->sites;
    g_autoptr(GHashTable) first_totals =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (guint id = 0; id < sites->len; id++) {
        const Site *site = sites->pdata[id];
        char *key = g_strconcat(site->mnemonic, " ", site->name, nullptr);
        FunctionTotals own = totals->sites[id];
        FunctionTotals *first = g_hash_table_lookup(first_totals, key);
        if (!first)
            first = &totals->sites[id];
        g_hash_table_insert(first_totals, key, first);
        totals->sites[id] = (FunctionTotals){};
        first->count += own.count;
        first->inclusive_ns += own.inclusive_ns;
        first->exclusive_ns += own.exclusive_ns;
    }
}

static void write_regions(InstrumentTotals *totals)
{
    const GPtrArray *sites = totals->model->run->sites;
    merge_equal_names(totals);
    json_break_line(totals->json, 2);
    json_begin_array(totals->json, "regions");
    write_region(totals->json, "main", "main", &totals->main);
    for (guint id = 0; id < sites->len; id++) {
        const Site *site = sites->pdata[id];
        if (!site_makes_calls(site))
            write_region(totals->json, site->name, site->mnemonic, &totals->sites[id]);
    }
    json_end_array(totals->json);
}

static void write_call_stack(JsonWriter *json, const Site *site, gint64 count)
{
    json_break_line(json, 3);
    json_begin_object(json, nullptr);
    json_write_int(json, "count", count);
    json_begin_array(json, "stack");
    for (; site; site = site->parent) {
        StackFrame frame = site_get_caller(site);
        json_begin_object(json, nullptr);
        json_write_string(json, "function", frame.function ? frame.function->name : "main");
        json_write_int(json, "line", frame.line);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void write_callers(const InstrumentTotals *totals)
{
    const GPtrArray *sites = totals->model->run->sites;
    json_break_line(totals->json, 2);
    json_begin_array(totals->json, "callers");
    for (guint id = 0; id < sites->len; id++)
        if (site_makes_calls(sites->pdata[id]) && totals->sites[id].count > 0)
            write_call_stack(totals->json, sites->pdata[id], totals->sites[id].count);
    json_end_array(totals->json);
}

static void write_clock(JsonWriter *json, const InstrumentModel *model)
{
    json_break_line(json, 2);
    json_begin_object(json, "clock");
    json_write_int(json, "ticks_per_second", (gint64)model->clock.ticks_per_second);
    json_write_int(json, "origin_ticks", (gint64)model->clock.origin_ticks);
    json_write_int(json, "origin_ns", (gint64)model->clock.origin_ns);
    if (instrument_has(model, FEATURE_CLOCK)) {
        json_begin_array(json, "node_offsets_ns");
        for (guint32 node = 0; node < model->node_count; node++)
            json_write_int(json, nullptr, instrument_get_node_offset_ns(model, node));
        json_end_array(json);
    }
    json_end_object(json);
}

static void write_features(JsonWriter *json, const InstrumentModel *model)
{
    json_begin_array(json, "features");
    for (guint i = 0; model->features >> i != 0; i++)
        if (model->features >> i & 1)
            json_write_unescaped_string(json, nullptr, feature_get_name(i));
    json_end_array(json);
    json_write_int(json, "threads", model->thread_count);
}

void truth_write_instrumentation(JsonWriter *json, const WriterContext *context)
{
    g_autoptr(InstrumentModel) model =
        instrument_model_new(context->run, &context->instrumentation);
    g_autofree FunctionTotals *sites = g_new0(FunctionTotals, context->run->sites->len);
    g_autofree guint64 *thread_ns = g_new(guint64, model->thread_count);
    InstrumentTotals totals = {
        .json = json, .model = model, .sites = sites, .thread_ns = thread_ns};
    json_break_line(json, 1);
    json_begin_object(json, "instrument");
    write_features(json, model);
    write_clock(json, model);
    write_threads(&totals);
    if (instrument_has(model, FEATURE_COUNTERS))
        write_counters(&totals);
    write_calls(&totals);
    json_break_line(json, 2);
    json_write_int(json, "flushes", totals.flush_count);
    json_write_int(json, "internode_bytes", totals.internode_bytes);
    json_write_int(json, "derived_datatype_calls", totals.derived_datatype_count);
    if (instrument_has(model, FEATURE_CALLERS))
        write_callers(&totals);
    write_regions(&totals);
    json_end_object(json);
}
