#include "backends/common/instrument/model.h"

#include "base/hash.h"

static constexpr guint64 NS_PER_SECOND = TIME_S / TIME_NS;
static constexpr guint64 MIN_TICKS_PER_SECOND = 2'000'000'001;
static constexpr guint64 TICK_RATE_RANGE = 400'000'000;
/* The uptime of the machine: 35 to 46 days. */
static constexpr guint64 MIN_ORIGIN_SECONDS = 3'000'000;
static constexpr guint64 ORIGIN_RANGE_SECONDS = 1'000'000;
static constexpr guint64 MIN_OFFSET_NS = 1000;
static constexpr guint64 OFFSET_RANGE_NS = 999'000;
static constexpr guint64 FIRST_TID = 300'000;

guint instrument_get_record_flags(guint features)
{
    if (features & FEATURE_CALL_VARIANTS)
        return RECORD_TIMELINE | RECORD_TRANSFER_TIMES;
    return features ? RECORD_TIMELINE : RECORD_TOTALS;
}

guint64 instrument_hash(const InstrumentModel *model, Feature feature, guint32 owner, guint64 index)
{
    guint64 owner_hash = hash_splitmix64((guint64)(guint32)model->run->settings.seed << 32 | owner);
    return hash_splitmix64(owner_hash + ((guint64)feature << 56) + index);
}

static TraceClock make_clock(const InstrumentModel *model)
{
    if (!instrument_has(model, FEATURE_CLOCK))
        return (TraceClock){.ticks_per_second = NS_PER_SECOND};
    guint64 rate =
        MIN_TICKS_PER_SECOND + instrument_hash(model, FEATURE_CLOCK, NO_TASK, 0) % TICK_RATE_RANGE;
    guint64 seconds = MIN_ORIGIN_SECONDS +
                      instrument_hash(model, FEATURE_CLOCK, NO_TASK, 1) % ORIGIN_RANGE_SECONDS;
    return (TraceClock){rate, seconds * rate, seconds * NS_PER_SECOND};
}

InstrumentModel *instrument_model_new(const Run *run, const Instrumentation *instrumentation)
{
    InstrumentModel *model = g_new(InstrumentModel, 1);
    *model = (InstrumentModel){.run = run, .features = instrumentation->features};
    model->thread_count =
        instrument_has(model, FEATURE_THREADS) ? instrumentation->thread_count : 1;
    model->node_count = run->settings.nodes ? run->settings.nodes->node_count : run->task_count;
    model->clock = make_clock(model);
    model->mapper = collective_call_mapper_new(run);
    model->communicators = communicators_new(run, model->mapper);
    if (instrument_has(model, FEATURE_STARTUP))
        communicators_index_memberships(model->communicators, run->task_count);
    return model;
}

void instrument_model_free(InstrumentModel *model)
{
    communicators_free(model->communicators);
    collective_call_mapper_free(model->mapper);
    g_free(model);
}

guint64 instrument_get_thread_ns(const InstrumentModel *model, guint32 task,
                                 guint64 computation_index, guint32 thread, guint64 duration)
{
    if (thread == 0)
        return duration;
    guint64 random = instrument_hash(model, FEATURE_THREADS, task,
                                     computation_index * THREADS_PER_TASK_MAX + thread);
    return duration - (guint64)((TimeSum)duration * (random >> 32) >> 33);
}

/* The rates are typical of a memory-bound solver. */
static const struct {
    const char *name, *description;
    double events_per_ns;
} hardware_counters[HARDWARE_COUNTER_COUNT] = {
    [HARDWARE_INSTRUCTIONS] = {"PAPI_TOT_INS", "Instr completed", 3.6},
    [HARDWARE_CYCLES] = {"PAPI_TOT_CYC", "Total cycles", 2.4},
    [HARDWARE_L1_MISSES] = {"PAPI_L1_DCM", "L1D cache misses", 0.04},
    [HARDWARE_L2_MISSES] = {"PAPI_L2_DCM", "L2D cache misses", 0.015},
    [HARDWARE_L3_MISSES] = {"PAPI_L3_TCM", "L3 cache misses", 0.003},
    [HARDWARE_BRANCHES] = {"PAPI_BR_INS", "Branches", 0.5},
    [HARDWARE_BRANCH_MISSES] = {"PAPI_BR_MSP", "Cond br mspredictd", 0.008},
    [HARDWARE_STALLS] = {"RESOURCE_STALLS",
                         "Cycles Allocation is stalled due to Resource Related reason", 0.6},
};

const char *hardware_counter_get_name(HardwareCounter counter)
{
    return hardware_counters[counter].name;
}

const char *hardware_counter_get_description(HardwareCounter counter)
{
    return hardware_counters[counter].description;
}

/* Every task has the same clock frequency. Its other rates are within 25% of the typical ones. */
CounterRates instrument_get_counter_rates(const InstrumentModel *model, guint32 task)
{
    CounterRates result;
    guint64 random = instrument_hash(model, FEATURE_COUNTERS, task, 0);
    for (HardwareCounter counter = 0; counter < HARDWARE_COUNTER_COUNT; counter++, random >>= 8) {
        guint64 typical =
            (guint64)(hardware_counters[counter].events_per_ns * (1 << COUNTER_RATE_FRACTION_BITS));
        result.rates[counter] =
            (guint32)(counter == HARDWARE_CYCLES ? typical
                                                 : typical * (384 + (random & 255)) / 512);
    }
    return result;
}

gint64 instrument_get_node_offset_ns(const InstrumentModel *model, guint32 node)
{
    if (node == 0 || !instrument_has(model, FEATURE_CLOCK))
        return 0;
    guint64 random = instrument_hash(model, FEATURE_CLOCK, node, 0);
    gint64 magnitude = (gint64)(MIN_OFFSET_NS + (random >> 1) % OFFSET_RANGE_NS);
    return random & 1 ? magnitude : -magnitude;
}

gint64 instrument_get_node_offset_ticks(const InstrumentModel *model, guint32 node)
{
    return instrument_get_node_offset_ns(model, node) * (gint64)model->clock.ticks_per_second /
           (gint64)NS_PER_SECOND;
}

/* An odd XOR mask reverses each pair of indices, and permutes the pairs in each block of 8. */
guint64 instrument_get_local_id(const InstrumentModel *model, guint32 scope, guint64 index)
{
    if (!instrument_has(model, FEATURE_LOCAL_IDS))
        return index;
    guint64 random = instrument_hash(model, FEATURE_LOCAL_IDS, scope, index / 8);
    return 3 * (index ^ (random % 8 | 1)) + 1 + (random >> (8 + index % 8) & 1);
}

guint64 instrument_get_system_id(const InstrumentModel *model, guint64 index)
{
    return FIRST_TID + instrument_get_local_id(model, NO_TASK, index);
}

guint64 instrument_get_tid(const InstrumentModel *model, guint32 task, guint32 thread,
                           guint32 thread_count)
{
    /* The pids come first, so that they do not depend on `thread_count`. */
    guint64 index = thread == 0
                        ? task
                        : model->run->task_count + (guint64)task * (thread_count - 1) + thread - 1;
    return instrument_get_system_id(model, index);
}
