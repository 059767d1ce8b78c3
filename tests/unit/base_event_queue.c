#include "base/containers/event_queue.h"
#include "tests/unit/unit.h"

TEST(empty_queue_has_no_next_time)
{
    g_autoptr(EventQueue) queue = event_queue_new();
    Time time;
    const QueuedEvent *events;
    CHECK_INT(event_queue_peek_time(queue), TIME_NEVER);
    CHECK_INT(event_queue_pop(queue, &time, &events), 0);
}

/* Each item is its own time. Popping one pushes a later one, until `total_count` have been pushed.
 */
static void check_pop_order(guint32 seed, gint32 time_range, gsize total_count)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(seed);
    g_autoptr(EventQueue) queue = event_queue_new();
    gsize pushed_count = 0, popped_count = 0, error_count = 0;
    for (; pushed_count < total_count / 4; pushed_count++) {
        gsize time = (gsize)g_rand_int_range(rng, 0, time_range);
        event_queue_push(queue, (Time)time, g_rand_int(rng), GSIZE_TO_POINTER(time));
    }
    Time now, previous_time = -1;
    const QueuedEvent *events;
    for (gsize count; (count = event_queue_pop(queue, &now, &events)) > 0; previous_time = now) {
        error_count += now <= previous_time;
        for (gsize i = 0; i < count; i++, popped_count++) {
            error_count += GPOINTER_TO_SIZE(events[i].item) != (gsize)now;
            error_count += i > 0 && events[i - 1].sequence_number > events[i].sequence_number;
            if (pushed_count == total_count)
                continue;
            gsize later = (gsize)(now + g_rand_int_range(rng, 1, time_range + 1));
            event_queue_push(queue, (Time)later, g_rand_int(rng), GSIZE_TO_POINTER(later));
            pushed_count++;
        }
    }
    CHECK(error_count == 0 && popped_count == total_count, "seed %u: %zu errors in %zu", seed,
          error_count, popped_count);
}

TEST(pop_returns_all_events_of_one_time_in_sequence_order)
{
    for (guint32 seed = 0; seed < 40; seed++)
        check_pop_order(seed, 1 << (seed % 20), 40 + 100 * (gsize)seed);
}
