/* `auto` ranks the algorithms by a closed-form lower bound on their time. Contention and the eager
 * protocol are not in that bound, so it then simulates the collective alone with each algorithm
 * that could still win. */
#include "sim/expand/algorithm_selection.h"

#include "base/units.h"
#include "sim/collectives/algorithms.h"
#include "sim/collectives/node_grouping.h"
#include "sim/expand/nic_load.h"
#include "sim/schedule/builder.h"
#include "sim/schedule/intern.h"

#include <math.h>
#include <string.h>

/* Each later algorithm of a routine must be this much faster to be preferred. */
static constexpr double PREFERENCE_STEP = 0.01;
/* An algorithm is simulated only if its bound beats the best time so far by this factor. */
static constexpr double MIN_GAIN = 1.1;
/* An algorithm with more messages is chosen only if there is no other. */
static constexpr gint64 MAX_AUTO_MESSAGES = 1 << 26;
static constexpr gint64 MAX_AUTO_CONCURRENT_MESSAGES = 1 << 20;
/* The budget of a run for the AlgorithmCost.chain_message_count of automatic choices, unless
 * --max-events is higher. Such choices never make a run exceed --max-events, and a lower limit
 * changes no time. */
static constexpr gint64 MIN_MESSAGE_BUDGET = (gint64)1 << 32;
/* Past these limits the bound stands for the time, so that choosing stays cheap. */
static constexpr guint32 MAX_PROBE_GROUP_SIZE = 2048;
static constexpr guint32 MAX_PROBE_TASK_COUNT = 65536;
static constexpr gint64 MAX_PROBE_MESSAGES = 1 << 22;
/* Past this many bytes in all, a model may approximate: see Settings.allows_approximation. */
static constexpr double MAX_EXACT_PROBE_BYTES = 32 << 20;
/* A long pipeline is extrapolated from probes with this many segments, and twice as many. */
static constexpr gint64 PROBE_SEGMENT_COUNT = 64;
/* Sizes that agree in this many leading bits share one choice. */
static constexpr guint SIZE_BUCKET_BITS = 5;

struct AlgorithmSelector {
    Settings settings; /* of a probe */
    const NetworkOracle *oracle;
    GHashTable *choices;                  /* from a ChoiceKey to an algorithm's index */
    gint64 message_limit, message_budget; /* in all, and what remains of it */
    bool has_exceeded_budget;
    Span over_budget_span; /* of the first collective that did not fit `message_budget` */
};

/* Collectives with equal keys share one choice. */
typedef struct {
    guint32 group_size, size_bucket;
    guint32 site_number; /* Site.id plus 1 if the blocks differ in size; else 0 */
    guint32 node_count, min_member_count, max_member_count; /* as in NodeGrouping, or 0 */
    guint8 routine;
    guint8 span_bits; /* of the distance from the first member to the last */
    bool is_reassigned, is_over_budget;
} ChoiceKey;

static_assert(sizeof(ChoiceKey) == 28, "memcmp() requires a key without padding");

static guint hash_choice_key(gconstpointer pointer)
{
    const ChoiceKey *key = pointer;
    return ((key->group_size * 31 + key->site_number) * 31 + key->routine) * 2053 +
           key->size_bucket;
}

static gboolean are_choice_keys_equal(gconstpointer first, gconstpointer second)
{
    return memcmp(first, second, sizeof(ChoiceKey)) == 0;
}

AlgorithmSelector *algorithm_selector_new(const Settings *settings, const NetworkOracle *oracle)
{
    AlgorithmSelector *selector = g_new(AlgorithmSelector, 1);
    *selector = (AlgorithmSelector){
        *settings, oracle,
        g_hash_table_new_full(hash_choice_key, are_choice_keys_equal, g_free, nullptr),
        .message_limit = MAX(settings->max_events, MIN_MESSAGE_BUDGET)};
    selector->message_budget = selector->message_limit;
    selector->settings.record_flags = RECORD_TOTALS;
    selector->settings.progress.report = nullptr;
    selector->settings.inter_event_delay = 0;
    selector->settings.max_events = G_MAXINT64; /* a limit must not change the choice */
    return selector;
}

void algorithm_selector_free(AlgorithmSelector *selector)
{
    g_hash_table_unref(selector->choices);
    g_free(selector);
}

bool algorithm_selector_needs_nodes(const AlgorithmSelector *selector, CollectiveRoutine routine)
{
    int choice = algorithms_get_choice(selector->settings.algorithms, routine);
    if (choice != ALGORITHM_AUTO)
        return routine_types[routine].algorithms[choice]->get_stage != nullptr;
    return selector->oracle->has_node_links;
}

/* One phase of a collective, whose algorithm is to be chosen. */
typedef struct {
    const Source *source;
    const OpDescriptor *descriptor;
    guint phase_index;
    CollectivePhase phase;
    CollectiveArgs args;
} Query;

/* The same for all algorithms, so that their times are comparable. */
static bool is_large_phase(const Query *query)
{
    const Algorithm *algorithm = routine_types[query->phase.routine].algorithms[0];
    return algorithm->get_cost(&query->args).bytes * query->args.size > MAX_EXACT_PROBE_BYTES;
}

/* The time of one phase when all its members enter together on an idle network. */
static double simulate_phase(const AlgorithmSelector *selector, const Query *query,
                             const OpDescriptor *descriptor, guint8 algorithm)
{
    const CollectivePhase *phase = &query->phase;
    Schedule *schedule = schedule_new(query->source, selector->settings.task_count);
    InternTable *intern_table = intern_table_new(schedule);
    const Group *group =
        intern_communicator(intern_table, phase->group->members, phase->group->size);
    CollectiveOperands operands = *descriptor->operands;
    operands.reduce_group = phase->routine == ROUTINE_REDUCE ? group : nullptr;
    operands.rank_orders[0] = phase->rank_order;
    operands.node_groupings[0] = phase->node_grouping;
    operands.algorithms[0] = algorithm;
    if (phase->routine == ROUTINE_REDUCE)
        operands.targets = intern_group(intern_table, &phase->root, 1);

    Site site = {.kind = phase->routine == ROUTINE_BCAST ? OP_MCAST : descriptor->kind,
                 .state = descriptor->state,
                 .span = descriptor->site->span};
    OpDescriptor probe = {intern_add_site(intern_table, &site),
                          site.kind,
                          site.state,
                          .root = phase->root,
                          .bytes = descriptor->bytes,
                          .operands = &operands,
                          .group = group};
    guint32 descriptor_index = intern_descriptor(intern_table, &probe);
    ScheduleBuilder builder;
    builder_init(&builder, schedule);
    for (guint32 rank = 0; rank < group->size; rank++)
        builder_append(
            &builder, group->members[rank],
            (StoredInstruction){descriptor_index, encode_relative_peer(rank, group->members[rank],
                                                                       schedule->task_count)},
            1);
    builder_finish(&builder);
    intern_table_finish(intern_table);

    /* A probe that fails, by exceeding the maximum time, loses. */
    CalibrationResult result = {};
    Settings settings = selector->settings;
    settings.allows_approximation = is_large_phase(query);
    bool ok = selector->oracle->simulate(schedule, &settings, &result, nullptr);
    g_assert(result.deadlock_report == nullptr);
    return ok ? (double)result.end : (double)TIME_MAX;
}

typedef struct {
    guint8 index;
    double weight;
    /* Both include `weight`. `estimate` stands for the time of an algorithm that is not simulated.
     * They differ only if the group has messages both within and between nodes. */
    double bound, estimate;
    AlgorithmCost cost;
} Candidate;

static int compare_by_estimate(gconstpointer first, gconstpointer second)
{
    double a = ((const Candidate *)first)->estimate, b = ((const Candidate *)second)->estimate;
    return (a > b) - (a < b);
}

/* Whether the group has messages both within and between nodes. */
static bool has_two_levels(const NodeGrouping *grouping)
{
    return grouping != nullptr && grouping->node_count > 1 && grouping->max_member_count > 1;
}

static Candidate make_candidate(const AlgorithmSelector *selector, const Query *query, guint8 index,
                                AlgorithmCost cost)
{
    const NodeGrouping *grouping = query->phase.node_grouping;
    const LinearCosts *remote = &selector->oracle->costs, *local = &selector->oracle->node_costs;
    LinearCosts costs = grouping != nullptr && grouping->node_count == 1 ? *local : *remote;
    double min_latency = costs.latency, transfer_time = cost.bytes * costs.byte_time;
    if (has_two_levels(grouping)) {
        double nic_bytes = nic_load_compute(query->descriptor, query->phase_index, index,
                                            selector->settings.nodes);
        min_latency = fmin(remote->latency, local->latency);
        transfer_time = fmax(cost.bytes * fmin(remote->byte_time, local->byte_time),
                             nic_bytes * remote->byte_time);
    }
    double weight = 1 + PREFERENCE_STEP * index, overhead = cost.overhead_count * costs.overhead;
    return (Candidate){
        index, weight, weight * (cost.latency_count * min_latency + overhead + transfer_time),
        weight * (cost.latency_count * costs.latency + overhead + transfer_time), cost};
}

/* Every routine has an algorithm with O(log size) messages per member, so the list is not empty. */
static GArray *list_candidates(const AlgorithmSelector *selector, const Query *query,
                               bool is_over_budget)
{
    const Algorithm *const *algorithms = routine_types[query->phase.routine].algorithms;
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    for (guint8 index = 0; algorithms[index] != nullptr; index++) {
        if (algorithms[index]->get_stage != nullptr && !has_two_levels(query->phase.node_grouping))
            continue;
        AlgorithmCost cost = algorithms[index]->get_cost(&query->args);
        gint64 max_message_count =
            algorithms[index]->is_unthrottled ? MAX_AUTO_CONCURRENT_MESSAGES : MAX_AUTO_MESSAGES;
        if (cost.chain_message_count > (is_over_budget ? 0 : max_message_count))
            continue;
        Candidate candidate = make_candidate(selector, query, index, cost);
        g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, compare_by_estimate);
    return candidates;
}

/* The time of `candidate`, times its weight. */
static double predict_time(const AlgorithmSelector *selector, const Query *query,
                           const Candidate *candidate)
{
    const OpDescriptor *descriptor = query->descriptor;
    gint64 segment_size = candidate->cost.segment_size;
    if (segment_size == 0 || descriptor->bytes / segment_size <= 3 * PROBE_SEGMENT_COUNT) {
        if (candidate->cost.chain_message_count > MAX_PROBE_MESSAGES)
            return candidate->estimate;
        return candidate->weight * simulate_phase(selector, query, descriptor, candidate->index);
    }
    CollectiveOperands operands = *descriptor->operands;
    operands.segment_size = segment_size;
    OpDescriptor prefix = *descriptor;
    prefix.operands = &operands;
    prefix.bytes = PROBE_SEGMENT_COUNT * segment_size;
    double prefix_count = (double)descriptor->bytes / (double)prefix.bytes;
    double single_time = simulate_phase(selector, query, &prefix, candidate->index);
    prefix.bytes *= 2;
    double double_time = simulate_phase(selector, query, &prefix, candidate->index);
    double time = double_time + (double_time - single_time) * (prefix_count - 2);
    return MAX(candidate->weight * time, candidate->bound);
}

static guint8 find_fastest(const AlgorithmSelector *selector, const Query *query,
                           bool is_over_budget)
{
    const CollectiveArgs *args = &query->args;
    g_autoptr(GArray) candidates = list_candidates(selector, query, is_over_budget);
    const Candidate *best = &g_array_index(candidates, Candidate, 0);
    if (!selector->oracle->is_physical || candidates->len == 1 || args->size == 1 ||
        args->size > MAX_PROBE_GROUP_SIZE || selector->settings.task_count > MAX_PROBE_TASK_COUNT)
        return best->index;
    double best_time = INFINITY;
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        if (candidate->bound * MIN_GAIN >= best_time)
            continue;
        double time = predict_time(selector, query, candidate);
        if (time < best_time) {
            best = candidate;
            best_time = time;
        }
    }
    return best->index;
}

static guint8 get_cached_choice(AlgorithmSelector *selector, const Query *query,
                                bool is_over_budget)
{
    const CollectivePhase *phase = &query->phase;
    const CollectiveArgs *args = &query->args;
    const Group *group = phase->group;
    guint32 size_bits = 64 - (guint32)__builtin_clzll((guint64)args->bytes | 1);
    guint32 exponent = MAX(size_bits, SIZE_BUCKET_BITS) - SIZE_BUCKET_BITS;
    ChoiceKey key = {
        .group_size = group->size,
        .size_bucket = exponent << SIZE_BUCKET_BITS | (guint32)(args->bytes >> exponent),
        .site_number = args->block_sizes != nullptr ? query->descriptor->site->id + 1 : 0,
        .routine = (guint8)phase->routine,
        .span_bits = (guint8)g_bit_storage(group->members[group->size - 1] - group->members[0]),
        .is_reassigned = phase->rank_order != nullptr,
        .is_over_budget = is_over_budget,
    };
    if (phase->node_grouping != nullptr) {
        key.node_count = phase->node_grouping->node_count;
        key.min_member_count = phase->node_grouping->min_member_count;
        key.max_member_count = phase->node_grouping->max_member_count;
    }
    gpointer index;
    if (!g_hash_table_lookup_extended(selector->choices, &key, nullptr, &index)) {
        index = GUINT_TO_POINTER(find_fastest(selector, query, is_over_budget));
        g_hash_table_insert(selector->choices, g_memdup2(&key, sizeof key), index);
    }
    return (guint8)GPOINTER_TO_UINT(index);
}

static gint64 count_chain_messages(const Query *query, guint8 algorithm, gint64 call_count)
{
    AlgorithmCost cost =
        routine_types[query->phase.routine].algorithms[algorithm]->get_cost(&query->args);
    return saturating_multiply(cost.chain_message_count, call_count);
}

static guint8 choose_automatically(AlgorithmSelector *selector, const Query *query,
                                   gint64 call_count)
{
    guint8 index = get_cached_choice(selector, query, false);
    if (!selector->oracle->is_physical)
        return index;
    gint64 message_count = count_chain_messages(query, index, call_count);
    if (message_count <= selector->message_budget) {
        selector->message_budget -= message_count;
        return index;
    }
    if (!selector->has_exceeded_budget)
        selector->over_budget_span = query->descriptor->site->span;
    selector->has_exceeded_budget = true;
    return get_cached_choice(selector, query, true);
}

/* `uses` is sorted by site, and then in order of first use. */
static void record_use(GArray *uses, AlgorithmUse use)
{
    guint index = 0;
    for (guint end = uses->len; index < end;) {
        guint middle = index + (end - index) / 2;
        if (g_array_index(uses, AlgorithmUse, middle).site->id < use.site->id)
            index = middle + 1;
        else
            end = middle;
    }
    for (; index < uses->len && g_array_index(uses, AlgorithmUse, index).site == use.site;
         index++) {
        AlgorithmUse *known = &g_array_index(uses, AlgorithmUse, index);
        if (known->routine == use.routine && known->algorithm == use.algorithm) {
            known->min_bytes = MIN(known->min_bytes, use.min_bytes);
            known->max_bytes = MAX(known->max_bytes, use.max_bytes);
            return;
        }
    }
    g_array_insert_val(uses, index, use);
}

gint64 algorithm_selector_choose(AlgorithmSelector *selector, Schedule *schedule,
                                 const OpDescriptor *descriptor, CollectiveOperands *operands,
                                 gint64 call_count)
{
    gint64 message_count = 0;
    CollectivePhase phase;
    for (guint index = 0; collective_get_phase(descriptor, index, &phase); index++) {
        const RoutineType *routine = &routine_types[phase.routine];
        Query query = {schedule->source, descriptor, index, phase,
                       collective_get_args(descriptor, &phase)};
        int choice = algorithms_get_choice(selector->settings.algorithms, phase.routine);
        operands->algorithms[index] = choice != ALGORITHM_AUTO
                                          ? (guint8)choice
                                          : choose_automatically(selector, &query, call_count);
        if (!selector->oracle->is_physical)
            continue;
        const Algorithm *algorithm = routine->algorithms[operands->algorithms[index]];
        if (choice != ALGORITHM_AUTO)
            message_count = saturating_add(
                message_count, count_chain_messages(&query, (guint8)choice, call_count));
        record_use(schedule->algorithm_uses,
                   (AlgorithmUse){descriptor->site, routine->name, algorithm->name,
                                  choice == ALGORITHM_AUTO, descriptor->bytes, descriptor->bytes});
    }
    return message_count;
}

void algorithm_selector_add_warning(const AlgorithmSelector *selector, const Source *source,
                                    GPtrArray *warnings)
{
    if (!selector->has_exceeded_budget)
        return;
    g_ptr_array_add(
        warnings,
        source_format_diagnostic(
            source, selector->over_budget_span, "warning",
            "the fastest algorithm for this collective would take the run past %s messages, so it "
            "uses a slower one with fewer messages; --max-events raises the limit",
            units_format_count(selector->message_limit).text));
}
