/* Appends instructions to a schedule, inside nested frames: loop markers and repetitions.
 *
 * A task joins an open frame with its first operation in it, so a loop adds no instruction to the
 * tasks that have no operation in the loop. */
#pragma once

#include "base/saturating.h"
#include "sim/schedule/shared_lists.h"

typedef struct {
    Schedule *schedule;
    SharedLists lists;
    GArray *frames; /* the first `depth` are open; the others keep their memory for reuse */
    guint32 depth;
    guint32 loop_depth;        /* the number of open frames that are executed more than once */
    gint64 trip_count_product; /* of the open frames */
} ScheduleBuilder;

void builder_init(ScheduleBuilder *builder, Schedule *schedule);
/* Terminates the instruction lists and frees the builder's memory. */
void builder_finish(ScheduleBuilder *builder);

/* Opens a frame that is enclosed by the markers with these descriptor indices. */
void builder_open_loop(ScheduleBuilder *builder, guint32 enter, guint32 leave);
/* Opens a frame that is executed `iteration_count` times, at least once. */
void builder_open_repeat(ScheduleBuilder *builder, gint64 iteration_count);
void builder_close_frame(ScheduleBuilder *builder);

/* The slow path of builder_append(). */
void builder_append_in_frames(ScheduleBuilder *builder, guint32 task, StoredInstruction instruction,
                              gint64 count);

static inline gint64 builder_scale_by_trip_count(const ScheduleBuilder *builder, gint64 count)
{
    return saturating_multiply(builder->trip_count_product, count);
}

static inline void builder_count_operations(ScheduleBuilder *builder, gint64 count)
{
    Schedule *schedule = builder->schedule;
    schedule->operation_count =
        saturating_add(schedule->operation_count, builder_scale_by_trip_count(builder, count));
}

/* Appends `count` equal operations, at least one. */
static inline void builder_append(ScheduleBuilder *builder, guint32 task,
                                  StoredInstruction instruction, gint64 count)
{
    builder_count_operations(builder, count);
    ListCursor *cursor = &builder->lists.cursors[task];
    if (G_UNLIKELY(cursor->frame_depth < builder->depth || count > 1))
        builder_append_in_frames(builder, task, instruction, count);
    else
        shared_lists_append_instruction(&builder->lists, cursor, instruction);
}

/* Calls builder_append() for the tasks in [begin, end). */
void builder_append_range(ScheduleBuilder *builder, guint32 begin, guint32 end,
                          StoredInstruction instruction, gint64 count);
