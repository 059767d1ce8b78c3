#include "sim/schedule/builder.h"

typedef struct {
    guint32 begin, end;
} TaskRange;

typedef struct {
    gint64 iteration_count; /* 0 in a loop's pair of markers */
    guint32 enter, leave;
    guint32 outer_loop_depth;
    gint64 outer_trip_count_product;
    TaskRange *member_ranges; /* the tasks that have joined */
    guint32 member_range_count, member_range_capacity;
} Frame;

void builder_init(ScheduleBuilder *builder, Schedule *schedule)
{
    *builder = (ScheduleBuilder){
        .schedule = schedule,
        .frames = g_array_new(false, true, sizeof(Frame)),
        .trip_count_product = 1,
    };
    shared_lists_init(&builder->lists, schedule);
}

void builder_finish(ScheduleBuilder *builder)
{
    shared_lists_finish(&builder->lists, builder->schedule);
    for (guint i = 0; i < builder->frames->len; i++)
        g_free(g_array_index(builder->frames, Frame, i).member_ranges);
    g_array_unref(builder->frames);
    spill_arena_seal(builder->schedule->arena);
}

static Frame *open_frame(ScheduleBuilder *builder, gint64 iteration_count)
{
    if (builder->depth == builder->frames->len)
        g_array_set_size(builder->frames, builder->depth + 1);
    Frame *frame = &g_array_index(builder->frames, Frame, builder->depth++);
    frame->iteration_count = iteration_count;
    frame->outer_loop_depth = builder->loop_depth;
    frame->outer_trip_count_product = builder->trip_count_product;
    frame->member_range_count = 0;
    return frame;
}

void builder_open_loop(ScheduleBuilder *builder, guint32 enter, guint32 leave)
{
    Frame *frame = open_frame(builder, 0);
    frame->enter = enter;
    frame->leave = leave;
}

void builder_open_repeat(ScheduleBuilder *builder, gint64 iteration_count)
{
    open_frame(builder, iteration_count);
    builder->loop_depth += iteration_count > 1;
    builder->trip_count_product = builder_scale_by_trip_count(builder, iteration_count);
}

static inline void append_record(ScheduleBuilder *builder, ListCursor *cursor, guint32 opcode,
                                 guint32 operand)
{
    shared_lists_append_instruction(&builder->lists, cursor, (StoredInstruction){opcode, operand});
}

static void begin_loop(ScheduleBuilder *builder, ListCursor *cursor, guint32 depth,
                       gint64 iteration_count)
{
    shared_lists_append(&builder->lists, cursor,
                        &(LoopBegin){OPCODE_LOOP_BEGIN, depth, iteration_count});
    builder->schedule->loop_depth_count = MAX(builder->schedule->loop_depth_count, depth + 1);
}

/* Adds the tasks in [begin, end). */
static void add_members(Frame *frame, guint32 begin, guint32 end)
{
    if (frame->member_range_count > 0 &&
        frame->member_ranges[frame->member_range_count - 1].end == begin) {
        frame->member_ranges[frame->member_range_count - 1].end = end;
        return;
    }
    if (frame->member_range_count == frame->member_range_capacity) {
        frame->member_range_capacity = MAX(16, 2 * frame->member_range_capacity);
        frame->member_ranges =
            g_renew(TaskRange, frame->member_ranges, frame->member_range_capacity);
    }
    frame->member_ranges[frame->member_range_count++] = (TaskRange){begin, end};
}

static void join_frame(ScheduleBuilder *builder, Frame *frame, guint32 task)
{
    add_members(frame, task, task + 1);
    ListCursor *cursor = &builder->lists.cursors[task];
    if (frame->iteration_count == 0)
        append_record(builder, cursor, frame->enter, 0);
    else if (frame->iteration_count > 1)
        begin_loop(builder, cursor, frame->outer_loop_depth, frame->iteration_count);
}

[[gnu::noinline]] void builder_append_in_frames(ScheduleBuilder *builder, guint32 task,
                                                StoredInstruction instruction, gint64 count)
{
    ListCursor *cursor = &builder->lists.cursors[task];
    for (; cursor->frame_depth < builder->depth; cursor->frame_depth++)
        join_frame(builder, &g_array_index(builder->frames, Frame, cursor->frame_depth), task);
    if (count > 1)
        begin_loop(builder, cursor, builder->loop_depth, count);
    shared_lists_append_instruction(&builder->lists, cursor, instruction);
    if (count > 1)
        append_record(builder, cursor, OPCODE_LOOP_END, builder->loop_depth);
}

/* Tasks whose cursors are equal reach equal cursors by the same appends. So this copies the cursor
 * of `task` to the following tasks below `end` whose cursor is `previous`, and returns the first
 * other task. */
static guint32 propagate_cursor(ListCursor *cursors, guint32 task, guint32 end, ListCursor previous)
{
    ListCursor advanced = cursors[task];
    ListCursor *cursor = &cursors[task + 1];
    while (cursor < cursors + end && cursor->position == previous.position &&
           cursor->frame_depth == previous.frame_depth)
        *cursor++ = advanced;
    return (guint32)(cursor - cursors);
}

[[gnu::noinline]] void builder_append_range(ScheduleBuilder *builder, guint32 begin, guint32 end,
                                            StoredInstruction instruction, gint64 count)
{
    for (guint32 task = begin, next; task < end; task = next) {
        ListCursor previous = builder->lists.cursors[task];
        builder_append(builder, task, instruction, count);
        next = propagate_cursor(builder->lists.cursors, task, end, previous);
        if (next == task + 1)
            continue;
        for (guint32 depth = previous.frame_depth; depth < builder->depth; depth++)
            add_members(&g_array_index(builder->frames, Frame, depth), task + 1, next);
        builder_count_operations(builder, saturating_multiply(count, next - task - 1));
    }
}

void builder_close_frame(ScheduleBuilder *builder)
{
    const Frame *frame = &g_array_index(builder->frames, Frame, --builder->depth);
    builder->loop_depth = frame->outer_loop_depth;
    builder->trip_count_product = frame->outer_trip_count_product;
    ListCursor *cursors = builder->lists.cursors;
    for (guint32 i = 0; i < frame->member_range_count; i++) {
        TaskRange range = frame->member_ranges[i];
        for (guint32 task = range.begin; task < range.end;) {
            ListCursor previous = cursors[task];
            cursors[task].frame_depth--;
            if (frame->iteration_count == 0)
                append_record(builder, &cursors[task], frame->leave, 0);
            else if (frame->iteration_count > 1)
                append_record(builder, &cursors[task], OPCODE_LOOP_END, builder->loop_depth);
            task = propagate_cursor(cursors, task, range.end, previous);
        }
    }
}
