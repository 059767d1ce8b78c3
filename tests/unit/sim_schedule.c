#include "sim/schedule/builder.h"
#include "sim/schedule/reader.h"
#include "tests/unit/unit.h"

static constexpr guint32 TASK_COUNT = 12;

/* The instructions that each task must read, with loops unrolled. */
typedef struct {
    ScheduleBuilder builder;
    GRand *random;
    GArray *expected[TASK_COUNT];
} RandomSchedule;

static guint32 draw_below(RandomSchedule *test, guint32 limit)
{
    return (guint32)g_rand_int_range(test->random, 0, (gint32)limit);
}

/* Most ranges hold all tasks, so that lists fork after long shared prefixes. */
static void append_random_range(RandomSchedule *test)
{
    bool has_all_tasks = draw_below(test, 40) > 0;
    guint32 begin = has_all_tasks ? 0 : draw_below(test, TASK_COUNT);
    guint32 end = has_all_tasks ? TASK_COUNT : begin + 1 + draw_below(test, TASK_COUNT - begin);
    guint32 descriptor_index = draw_below(test, 2), offset = draw_below(test, 2) * 7;
    guint32 count = draw_below(test, 8) > 0 ? 1 : 2;
    StoredInstruction stored = {descriptor_index, encode_relative_peer(offset, 0, TASK_COUNT)};
    bool is_range = g_rand_boolean(test->random);
    if (is_range)
        builder_append_range(&test->builder, begin, end, stored, count);
    for (guint32 task = end; task-- > begin;) {
        if (!is_range)
            builder_append(&test->builder, task, stored, count);
        Instruction instruction = {descriptor_index, (task + offset) % TASK_COUNT};
        for (guint32 i = 0; i < count; i++)
            g_array_append_val(test->expected[task], instruction);
    }
}

static void append_random_loop(RandomSchedule *test, guint32 statement_count, int depth)
{
    guint starts[TASK_COUNT];
    for (guint32 task = 0; task < TASK_COUNT; task++)
        starts[task] = test->expected[task]->len;
    guint32 iteration_count = 1 + draw_below(test, 3);
    builder_open_repeat(&test->builder, iteration_count);
    for (guint32 i = 0; i < statement_count; i++) {
        if (depth > 0 && draw_below(test, 10) == 0)
            append_random_loop(test, draw_below(test, 4), depth - 1);
        else
            append_random_range(test);
    }
    builder_close_frame(&test->builder);
    for (guint32 task = 0; task < TASK_COUNT; task++) {
        GArray *expected = test->expected[task];
        guint repeated_count = (expected->len - starts[task]) * (iteration_count - 1);
        for (guint i = 0; i < repeated_count; i++) {
            Instruction instruction = g_array_index(expected, Instruction, starts[task] + i);
            g_array_append_val(expected, instruction);
        }
    }
}

static bool reads_instructions(const ScheduleReader *reader, guint32 task, const GArray *expected)
{
    gconstpointer position = reader->schedule->first_instructions[task];
    Instruction actual;
    for (guint i = 0; i < expected->len; i++)
        if (!schedule_reader_fetch(reader, task, &position, &actual) ||
            memcmp(&actual, &g_array_index(expected, Instruction, i), sizeof actual) != 0)
            return false;
    return !schedule_reader_fetch(reader, task, &position, &actual);
}

TEST(shared_lists_give_each_task_its_own_instructions)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int iteration = 0; iteration < 200; iteration++) {
        g_autoptr(Schedule) schedule = schedule_new(nullptr, TASK_COUNT);
        RandomSchedule test = {.random = random};
        for (guint32 task = 0; task < TASK_COUNT; task++)
            test.expected[task] = g_array_new(false, false, sizeof(Instruction));
        builder_init(&test.builder, schedule);
        append_random_loop(&test, 150, 3);
        builder_finish(&test.builder);

        ScheduleReader reader = schedule_reader_make(schedule);
        gint64 operation_count = 0;
        for (guint32 task = 0; task < TASK_COUNT; task++) {
            CHECK(reads_instructions(&reader, task, test.expected[task]), "task %u in iteration %d",
                  task, iteration);
            operation_count += test.expected[task]->len;
            g_array_unref(test.expected[task]);
        }
        CHECK_INT(schedule->operation_count, operation_count);
        schedule_reader_clear(&reader);
    }
}

TEST(tasks_with_equal_relative_peers_share_a_list)
{
    const guint32 task_count = 1000;
    g_autoptr(Schedule) schedule = schedule_new(nullptr, task_count);
    ScheduleBuilder builder;
    builder_init(&builder, schedule);
    for (guint32 shift = 1; shift < 100; shift++) {
        for (guint32 task = 0; task < task_count; task++) {
            guint32 descriptor_index = shift == 50 ? task % 3 : 0;
            guint32 operand = encode_relative_peer((task + shift) % task_count, task, task_count);
            builder_append(&builder, task, (StoredInstruction){descriptor_index, operand}, 1);
        }
    }
    builder_finish(&builder);
    g_autoptr(GHashTable) lists = g_hash_table_new(nullptr, nullptr);
    for (guint32 task = 0; task < task_count; task++)
        g_hash_table_add(lists, (gpointer)schedule->first_instructions[task]);
    CHECK_INT(g_hash_table_size(lists), 3);
}
