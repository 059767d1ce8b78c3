#include "base/containers/chunk_list.h"
#include "tests/unit/unit.h"

static constexpr int LIST_COUNT = 5;
static constexpr int RECORD_COUNT = 200000;

typedef struct {
    guint32 opcode, list_index;
    gint64 value;
} TestRecord;

/* With no budget, all but the newest segment are in the file. */
TEST(spilled_records_stay_readable_and_writable)
{
    SpillArena *arena = spill_arena_new(0);
    ChunkAllocator allocator = chunk_allocator_make(arena, LIST_COUNT);
    ChunkList lists[LIST_COUNT];
    gpointer first_records[LIST_COUNT];
    for (guint32 i = 0; i < LIST_COUNT; i++)
        first_records[i] = chunk_list_init(&lists[i], &allocator);
    for (guint32 opcode = 0; opcode < RECORD_COUNT; opcode++)
        for (guint32 i = 0; i < LIST_COUNT; i++)
            *(TestRecord *)chunk_list_append(&lists[i], &allocator, sizeof(TestRecord)) =
                (TestRecord){opcode, i, 0};
    ((TestRecord *)first_records[0])->value = 42;
    spill_arena_record_access(arena, G_MAXINT32);

    for (guint32 i = 0; i < LIST_COUNT; i++) {
        chunk_list_terminate(&lists[i]);
        guint32 count = 0;
        gint64 sum = 0;
        for (const TestRecord *record = first_records[i]; record->opcode != OPCODE_END;) {
            if (record->opcode == OPCODE_NEXT_CHUNK) {
                record = chunk_follow_link(record, arena);
                continue;
            }
            count += record->opcode == count && record->list_index == i;
            sum += record++->value;
        }
        CHECK_INT(count, RECORD_COUNT);
        CHECK_INT(sum, i == 0 ? 42 : 0);
    }
    CU_ASSERT(spill_arena_check_error(arena, nullptr));
    spill_arena_free(arena);
}
