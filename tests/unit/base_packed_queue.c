#include "base/containers/packed_queue.h"
#include "tests/unit/unit.h"

static constexpr int QUEUE_COUNT = 3;

/* Sets the next record: some fields advance by a constant, and others jump to any value. */
static void generate_record(GRand *rng, guint64 *fields)
{
    bool is_regular = g_rand_boolean(rng);
    for (guint i = 0; i < PACKED_QUEUE_MAX_FIELDS; i++) {
        fields[i] += i;
        if (!is_regular && g_rand_boolean(rng))
            fields[i] = ((guint64)g_rand_int(rng) << 32 | g_rand_int(rng)) >> g_rand_int(rng) % 64;
    }
}

/* The reader of a queue regenerates the records of its writer from the same seed. */
typedef struct {
    PackedQueue queue;
    GRand *writer_rng, *reader_rng;
    guint64 written[PACKED_QUEUE_MAX_FIELDS], expected[PACKED_QUEUE_MAX_FIELDS];
} CheckedQueue;

static void push_and_pop(CheckedQueue *checked, gint64 push_count, gint64 pop_count)
{
    for (; push_count > 0; push_count--) {
        generate_record(checked->writer_rng, checked->written);
        packed_queue_push(&checked->queue, checked->written);
    }
    guint mismatch_count = 0;
    for (; pop_count > 0 && checked->queue.length > 0; pop_count--) {
        generate_record(checked->reader_rng, checked->expected);
        mismatch_count += memcmp(packed_queue_pop(&checked->queue), checked->expected,
                                 sizeof checked->expected) != 0;
    }
    CHECK_INT(mismatch_count, 0);
}

TEST(queues_that_share_a_spilling_store_return_their_records_in_order)
{
    BlockStore *store = block_store_new(4 * STORED_BLOCK_BYTES);
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    CheckedQueue queues[QUEUE_COUNT] = {};
    for (guint i = 0; i < QUEUE_COUNT; i++) {
        packed_queue_init(&queues[i].queue, store, PACKED_QUEUE_MAX_FIELDS);
        queues[i].writer_rng = g_rand_new_with_seed(i);
        queues[i].reader_rng = g_rand_new_with_seed(i);
    }
    for (int round = 0; round < 600; round++) {
        gint64 push_count = g_rand_int_range(rng, 0, 200);
        push_and_pop(&queues[round % QUEUE_COUNT], push_count, g_rand_int_range(rng, 0, 220));
    }
    for (guint i = 0; i < QUEUE_COUNT; i++) {
        push_and_pop(&queues[i], 0, G_MAXINT64);
        CHECK(memcmp(queues[i].written, queues[i].expected, sizeof queues[i].written) == 0,
              "queue %u does not return its last record", i);
        g_rand_free(queues[i].writer_rng);
        g_rand_free(queues[i].reader_rng);
    }
    CU_ASSERT(block_store_check_error(store, nullptr));
    block_store_free(store);
}

TEST(arithmetic_sequence_needs_no_stored_block)
{
    BlockStore *store = block_store_new(0);
    PackedQueue queue;
    packed_queue_init(&queue, store, 2);
    for (guint64 i = 0; i < 100000; i++)
        packed_queue_push(&queue, (guint64[]){7 * i, -i});
    CHECK_INT(queue.first_stored, 0);
    guint mismatch_count = 0;
    for (guint64 i = 0; i < 100000; i++) {
        const guint64 *fields = packed_queue_pop(&queue);
        mismatch_count += fields[0] != 7 * i || fields[1] != -i;
    }
    CHECK_INT(mismatch_count, 0);
    block_store_free(store);
}
