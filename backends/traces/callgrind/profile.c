#include "backends/traces/callgrind/profile.h"

#include "backends/common/instrument/step_iterator.h"
#include "backends/traces/function_names.h"

/* The callees that --instrument adds to a site or to `main`. Both arrays are null before their
 * first use. */
typedef struct {
    ProfileNode *node;
    ProfileNode **mpi_calls; /* by MpiFunction */
    ProfileNode **outlined;  /* of a computation, by thread */
} Caller;

typedef struct {
    const InstrumentModel *model;
    GPtrArray *profiles; /* by thread */
    Caller *sites;       /* by Site.id */
    Caller main;         /* its node is null without FEATURE_STARTUP */

    /* Of the current task. */
    CounterRates rates;
    guint64 *computed_ns; /* by thread */
} ProfileBuilder;

static void profile_node_free(gpointer data)
{
    ProfileNode *node = data;
    g_free(node->name);
    g_free(node);
}

static GPtrArray *profile_new(void)
{
    return g_ptr_array_new_with_free_func(profile_node_free);
}

/* Takes ownership of `node.name`. */
static ProfileNode *add_node(GPtrArray *profile, ProfileNode node)
{
    g_ptr_array_add(profile, g_memdup2(&node, sizeof node));
    return profile->pdata[profile->len - 1];
}

/* The node of a site gets the index `profile->len` + Site.id. `root` may be null. */
static void add_site_nodes(GPtrArray *profile, const Run *run, GStrv names, ProfileNode *root)
{
    guint first_index = profile->len;
    for (guint id = 0; id < run->sites->len; id++) {
        const Site *site = run->sites->pdata[id];
        const SiteTotals *totals = &run->site_totals[id];
        add_node(profile,
                 (ProfileNode){
                     .caller = site->parent ? profile->pdata[first_index + site->parent->id] : root,
                     .name = g_strdup(names[id]),
                     .site = site,
                     .line = site->line,
                     .call_line = site->line,
                     .call_count = totals->count,
                     .self_costs = {[EVENT_WAIT] = totals->waiting / TIME_NS,
                                    [EVENT_MESSAGES] = totals->messages,
                                    [EVENT_BYTES] = totals->bytes},
                 });
    }
}

static void compute_inclusive_costs(const GPtrArray *profile)
{
    for (guint index = profile->len; index-- > 0;) {
        ProfileNode *node = profile->pdata[index];
        for (int event = 0; event < EVENT_COUNT; event++) {
            node->inclusive_costs[event] += node->self_costs[event];
            if (node->caller)
                node->caller->inclusive_costs[event] += node->inclusive_costs[event];
        }
    }
}

GPtrArray *profile_from_totals(const Run *run, GStrv names)
{
    GPtrArray *profile = profile_new();
    add_site_nodes(profile, run, names, nullptr);
    for (guint id = 0; id < profile->len; id++)
        ((ProfileNode *)profile->pdata[id])->self_costs[EVENT_TIME] =
            run->site_totals[id].time / TIME_NS;
    compute_inclusive_costs(profile);
    return profile;
}

/* Instrumented profiles */

/* Moves `ns`, which is negative on entering a scope, from the caller's self cost to the node's. */
static void add_time(ProfileNode *node, TimeSum ns)
{
    node->self_costs[EVENT_TIME] += ns;
    if (node->caller)
        node->caller->self_costs[EVENT_TIME] -= ns;
}

static ProfileNode *get_mpi_node(const ProfileBuilder *builder, Caller *caller,
                                 MpiFunction function)
{
    if (!caller->mpi_calls)
        caller->mpi_calls = g_new0(ProfileNode *, MPI_FUNCTION_COUNT);
    if (!caller->mpi_calls[function])
        caller->mpi_calls[function] =
            add_node(builder->profiles->pdata[0],
                     (ProfileNode){.caller = caller->node,
                                   .name = g_strdup(mpi_function_get_name(function)),
                                   .object = OBJECT_MPI_LIBRARY,
                                   .call_line = caller->node->line});
    return caller->mpi_calls[function];
}

static void add_outlined_nodes(const ProfileBuilder *builder, Caller *computation)
{
    ProfileNode *node = computation->node;
    computation->outlined = g_new(ProfileNode *, builder->model->thread_count);
    for (guint32 thread = 0; thread < builder->model->thread_count; thread++) {
        GPtrArray *profile = builder->profiles->pdata[thread];
        ProfileNode *caller = thread == 0 ? node : profile->pdata[0];
        computation->outlined[thread] = add_node(
            profile, (ProfileNode){.caller = caller,
                                   .name = g_strconcat(node->name, OUTLINED_SUFFIX, nullptr),
                                   .line = node->line,
                                   .call_line = caller->line});
    }
}

/* The differences of cumulative values add up to exactly the thread's total. */
static void add_counters(const ProfileBuilder *builder, ProfileNode *node, guint32 thread,
                         guint64 ns)
{
    guint64 before = builder->computed_ns[thread], after = builder->computed_ns[thread] += ns;
    for (HardwareCounter counter = 0; counter < HARDWARE_COUNTER_COUNT; counter++)
        node->self_costs[EVENT_FIRST_COUNTER + (int)counter] +=
            counter_rates_get_value(&builder->rates, counter, after) -
            counter_rates_get_value(&builder->rates, counter, before);
}

static void add_computation(const ProfileBuilder *builder, Caller *computation,
                            const StepIterator *iterator)
{
    const InstrumentModel *model = builder->model;
    if (instrument_has(model, FEATURE_THREADS) && !computation->outlined)
        add_outlined_nodes(builder, computation);
    for (guint32 thread = 0; thread < model->thread_count; thread++) {
        guint64 ns = step_iterator_get_thread_ns(iterator, thread);
        ProfileNode *node = computation->node;
        if (computation->outlined) {
            node = computation->outlined[thread];
            node->call_count++;
            node->self_costs[EVENT_TIME] += ns;
            computation->node->self_costs[EVENT_TIME] -= thread == 0 ? ns : 0;
        }
        if (instrument_has(model, FEATURE_COUNTERS))
            add_counters(builder, node, thread, ns);
    }
}

static void add_step(ProfileBuilder *builder, const StepIterator *iterator)
{
    const Step *step = &iterator->step;
    Caller *caller = step->site ? &builder->sites[step->site->id] : &builder->main;
    g_assert(caller->node); /* only FEATURE_STARTUP has steps without a site */
    guint64 ns = step->end - step->begin;
    if (step->kind == STEP_ENTER)
        add_time(caller->node, -(TimeSum)step->begin);
    else if (step->kind == STEP_LEAVE)
        add_time(caller->node, step->end);
    else if (step->site)
        add_time(caller->node, ns);

    if (step->is_computation) {
        add_computation(builder, caller, iterator);
    } else if (step->kind == STEP_CALL &&
               (!step->site || shows_mpi_functions(builder->model->features))) {
        ProfileNode *node = get_mpi_node(builder, caller, step->function);
        node->call_count++;
        add_time(node, ns);
    }
}

static void caller_clear(Caller *caller)
{
    g_free((gpointer)caller->mpi_calls);
    g_free((gpointer)caller->outlined);
}

/* The root of a worker thread is the function in which GCC's OpenMP library starts it. */
static GPtrArray *create_profiles(const InstrumentModel *model)
{
    GPtrArray *profiles = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_ptr_array_add(profiles, profile_new());
    for (guint32 thread = 1; thread < model->thread_count; thread++) {
        g_ptr_array_add(profiles, profile_new());
        add_node(profiles->pdata[thread], (ProfileNode){.name = g_strdup("gomp_thread_start"),
                                                        .object = OBJECT_OPENMP_LIBRARY,
                                                        .call_count = model->run->task_count});
    }
    return profiles;
}

GPtrArray *profiles_from_steps(const InstrumentModel *model, GStrv names)
{
    const Run *run = model->run;
    g_autofree Caller *sites = g_new0(Caller, run->sites->len);
    g_autofree guint64 *computed_ns = g_new(guint64, model->thread_count);
    ProfileBuilder builder = {.model = model,
                              .profiles = create_profiles(model),
                              .sites = sites,
                              .computed_ns = computed_ns};
    GPtrArray *main_profile = builder.profiles->pdata[0];
    if (instrument_has(model, FEATURE_STARTUP))
        builder.main.node =
            add_node(main_profile, (ProfileNode){.name = g_strdup("main"),
                                                 .line = run->sites->len > 0 ? 1 : 0,
                                                 .call_count = run->task_count});
    guint first_index = main_profile->len;
    add_site_nodes(main_profile, run, names, builder.main.node);
    for (guint id = 0; id < run->sites->len; id++)
        sites[id].node = main_profile->pdata[first_index + id];

    for (guint32 task = 0; task < run->task_count; task++) {
        builder.rates = instrument_get_counter_rates(model, task);
        memset(computed_ns, 0, model->thread_count * sizeof *computed_ns);
        for (StepIterator iterator = step_iterator_start(model, task);
             step_iterator_next(&iterator);)
            add_step(&builder, &iterator);
        timeline_release_pages_periodically(run, task);
    }

    for (guint32 thread = 0; thread < model->thread_count; thread++)
        compute_inclusive_costs(builder.profiles->pdata[thread]);
    for (guint id = 0; id < run->sites->len; id++)
        caller_clear(&sites[id]);
    caller_clear(&builder.main);
    return builder.profiles;
}
