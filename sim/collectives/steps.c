#include "sim/collectives/steps.h"

#include "sim/collectives/algorithms.h"

/* Sets `step`, with a rank as its peer. Returns false if the message is omitted. */
[[gnu::always_inline]] static inline bool
get_message_step(const CollectiveArgs *args, const Round *round, guint32 index, Step *step)
{
    bool is_send = index >= round->from.count;
    const PeerSet *peers = is_send ? &round->to : &round->from;
    guint64 number = is_send ? index - round->from.count : index;
    guint64 sum =
        peers->base + (peers->is_doubling ? peers->stride << number : peers->stride * number);
    guint32 peer = (guint32)(sum < args->size ? sum : sum % args->size);
    if (round->swaps_root)
        peer = swap_root(args, peer);
    if (peer == args->rank)
        return false;
    gint64 bytes = peers->bytes;
    if (round->get_bytes)
        bytes = is_send ? round->get_bytes(args, args->rank, peer)
                        : round->get_bytes(args, peer, args->rank);
    *step = (Step){is_send ? STEP_SEND : STEP_RECEIVE, round->is_blocking, peer, bytes};
    return bytes > 0 || (args->block_sizes == nullptr && (!round->skips_empty || args->bytes == 0));
}

static void finish_round(const Round *round, StepCursor *cursor)
{
    cursor->round++;
    cursor->index = 0;
    cursor->must_wait = cursor->has_requests && !round->defers_wait;
}

/* Returns false after the phase's last message, or if a wait must come first. */
[[gnu::always_inline]] static inline bool get_phase_step(const Algorithm *algorithm,
                                                         const CollectiveArgs *args,
                                                         StepCursor *cursor, Step *step)
{
    while (!cursor->must_wait) {
        Round round = {};
        if (!algorithm->get_round(args, cursor->round, &round))
            return false;
        guint32 message_count = round.from.count + round.to.count;
        bool has_step = false;
        while (!has_step && cursor->index < message_count)
            has_step = get_message_step(args, &round, cursor->index++, step);
        cursor->has_requests |= has_step && !round.is_blocking;
        if (cursor->index == message_count)
            finish_round(&round, cursor);
        if (has_step)
            return true;
    }
    return false;
}

/* Like get_phase_step() for an algorithm that consists of stages, but the peer is a task. */
[[gnu::noinline]] static bool get_staged_step(const Algorithm *algorithm,
                                              const CollectiveArgs *args, guint32 member_index,
                                              StepCursor *cursor, Step *step)
{
    for (Stage stage; algorithm->get_stage(args, member_index, cursor->stage, &stage);) {
        if (stage.algorithm && get_phase_step(stage.algorithm, &stage.args, cursor, step)) {
            step->peer =
                stage.tasks[stage.offsets ? stage.offsets[step->peer] : step->peer * stage.stride];
            return true;
        }
        if (cursor->must_wait)
            return false;
        *cursor = (StepCursor){.phase = cursor->phase, .stage = cursor->stage + 1};
    }
    return false;
}

bool collective_next_step(const OpDescriptor *descriptor, guint32 task, StepCursor *cursor,
                          Step *step)
{
    while (!cursor->must_wait) {
        CollectivePhase phase;
        if (cursor->phase >= COLLECTIVE_PHASES_MAX ||
            !collective_get_phase(descriptor, cursor->phase, &phase))
            return false;
        CollectiveArgs args = collective_get_args(descriptor, &phase);
        args.rank = phase_get_rank(&phase, task);
        const Algorithm *algorithm =
            routine_types[phase.routine]
                .algorithms[descriptor->operands->algorithms[cursor->phase]];
        if (G_UNLIKELY(algorithm->get_stage != nullptr)) {
            if (get_staged_step(algorithm, &args, group_get_rank(phase.group, task), cursor, step))
                return true;
        } else if (args.rank != NO_TASK && get_phase_step(algorithm, &args, cursor, step)) {
            step->peer = phase_get_task(&phase, step->peer);
            return true;
        }
        if (!cursor->must_wait)
            *cursor = (StepCursor){.phase = cursor->phase + 1};
    }
    cursor->must_wait = cursor->has_requests = false;
    *step = (Step){.kind = STEP_WAIT};
    return true;
}
