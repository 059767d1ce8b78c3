#include "sim/models/packet/packet_limit.h"

#include "base/units.h"
#include "sim/collectives/steps.h"
#include "sim/schedule/reader.h"

typedef struct {
    const PacketParameters *parameters;
    const Schedule *schedule;
    guint32 task;
    gint64 count, max_count;
    const Site *site; /* of the last operation that added packets */
} PacketCounter;

static bool exceeds_limit(const PacketCounter *counter)
{
    return counter->count > counter->max_count || counter->count == G_MAXINT64;
}

static void add_message(PacketCounter *counter, const Site *site, gint64 bytes, gint64 trip_count)
{
    gint64 count = saturating_multiply(count_packets(counter->parameters, bytes), trip_count);
    counter->count = saturating_add(counter->count, count);
    counter->site = site;
}

static bool add_operation(Instruction instruction, gint64 trip_count, void *data)
{
    PacketCounter *counter = data;
    const OpDescriptor *descriptor =
        schedule_get_descriptor(counter->schedule, instruction.descriptor_index);
    if (descriptor->kind == OP_SEND && instruction.peer != counter->task)
        add_message(counter, descriptor->site, descriptor->bytes, trip_count);
    StepCursor cursor = {};
    for (Step step; op_kind_is_collective(descriptor->kind) && !exceeds_limit(counter) &&
                    collective_next_step(descriptor, counter->task, &cursor, &step);)
        if (step.kind == STEP_SEND)
            add_message(counter, descriptor->site, step.bytes, trip_count);
    return !exceeds_limit(counter);
}

bool check_packet_count(const PacketParameters *parameters, const Schedule *schedule,
                        gint64 max_packet_count, GError **error)
{
    PacketCounter counter = {parameters, schedule, .max_count = max_packet_count};
    while (counter.task < schedule->task_count &&
           schedule_visit_instructions(schedule, counter.task, add_operation, &counter))
        counter.task++;
    if (counter.site == nullptr || !exceeds_limit(&counter))
        return true;
    return source_set_error(schedule->source, counter.site->span, error,
                            "this takes the run past %s packets of mtu=%u; --max-events raises the "
                            "limit, and model=flow needs no packets",
                            units_format_count(max_packet_count).text, parameters->mtu);
}
