/* A block is a sequence of tokens, each a LEB128 varint:
 *
 *     2 * n + 1    n records whose deltas are unchanged
 *     2 * mask     one record; a zigzag varint follows for the change of each delta in `mask` */
#include "base/containers/packed_queue.h"

static_assert(sizeof(PackedBlock) == STORED_BLOCK_BYTES);

static constexpr gsize MAX_VARINT_BYTES = 10;
/* A run, a record, and the run that load_next_block() may append. */
static constexpr gsize MAX_PUSH_BYTES = (PACKED_QUEUE_MAX_FIELDS + 3) * MAX_VARINT_BYTES;

void packed_queue_init(PackedQueue *queue, BlockStore *store, guint field_count)
{
    g_assert(field_count <= PACKED_QUEUE_MAX_FIELDS);
    *queue = (PackedQueue){.store = store, .field_count = field_count};
}

static void write_varint(PackedBlock *block, guint64 value)
{
    for (; value >= 0x80; value >>= 7)
        block->bytes[block->size++] = (guint8)(value | 0x80);
    block->bytes[block->size++] = (guint8)value;
}

static guint64 read_varint(PackedQueue *queue)
{
    guint64 value = 0;
    for (guint shift = 0;; shift += 7) {
        guint64 byte = queue->head.block.bytes[queue->read_offset++];
        value |= (byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
}

static void write_pending_run(PackedQueueEnd *tail)
{
    if (tail->run_length > 0)
        write_varint(&tail->block, 2 * tail->run_length + 1);
    tail->run_length = 0;
}

static void store_tail_block(PackedQueue *queue)
{
    PackedBlock *block = &queue->tail.block;
    if (queue->first_stored == 0)
        queue->first_stored = block->next = block_store_reserve(queue->store);
    BlockId id = block->next;
    block->next = block_store_reserve(queue->store);
    block_store_write(queue->store, id, block);
    block->size = 0;
}

void packed_queue_push(PackedQueue *queue, const guint64 *fields)
{
    PackedQueueEnd *tail = &queue->tail;
    guint64 changes[PACKED_QUEUE_MAX_FIELDS], mask = 0;
    guint change_count = 0;
    for (guint i = 0; i < queue->field_count; i++) {
        guint64 change = fields[i] - tail->values[i] - tail->deltas[i];
        tail->values[i] = fields[i];
        if (change != 0) {
            tail->deltas[i] += change;
            changes[change_count++] = change;
            mask |= 1U << i;
        }
    }
    queue->length++;
    if (mask == 0) {
        tail->run_length++;
        return;
    }
    if (tail->block.size + MAX_PUSH_BYTES > sizeof tail->block.bytes)
        store_tail_block(queue);
    write_pending_run(tail);
    write_varint(&tail->block, 2 * mask);
    for (guint i = 0; i < change_count; i++)
        write_varint(&tail->block, changes[i] << 1 ^ -(changes[i] >> 63));
}

static void load_next_block(PackedQueue *queue)
{
    PackedBlock *head = &queue->head.block, *tail = &queue->tail.block;
    queue->read_offset = 0;
    if (queue->first_stored == 0) {
        write_pending_run(&queue->tail);
        *head = *tail;
        tail->size = 0;
        return;
    }
    block_store_take(queue->store, queue->first_stored, head);
    queue->first_stored = head->next;
    if (queue->first_stored == tail->next) {
        block_store_release(queue->store, tail->next);
        queue->first_stored = tail->next = 0;
    }
}

static void decode_token(PackedQueue *queue)
{
    PackedQueueEnd *head = &queue->head;
    if (queue->read_offset == head->block.size)
        load_next_block(queue);
    guint64 token = read_varint(queue);
    if (token % 2 == 1) {
        head->run_length = token / 2;
        return;
    }
    head->run_length = 1;
    for (guint64 mask = token / 2; mask != 0; mask &= mask - 1) {
        guint64 zigzag = read_varint(queue);
        head->deltas[__builtin_ctzll(mask)] += zigzag >> 1 ^ -(zigzag & 1);
    }
}

const guint64 *packed_queue_pop(PackedQueue *queue)
{
    PackedQueueEnd *head = &queue->head;
    if (head->run_length == 0)
        decode_token(queue);
    head->run_length--;
    queue->length--;
    for (guint i = 0; i < queue->field_count; i++)
        head->values[i] += head->deltas[i];
    return head->values;
}
