#include "sim/results/collective_messages.h"

#include "base/containers/chunk_list.h"

CollectiveMessageCursor collective_message_cursor_start(const Run *run, guint32 sender)
{
    return (CollectiveMessageCursor){run, run->first_collective_messages[sender]};
}

const CollectiveMessage *collective_message_cursor_next(CollectiveMessageCursor *cursor)
{
    const CollectiveMessage *message = chunk_find_record(cursor->next, cursor->run->arena);
    if (message != nullptr)
        cursor->next = message + 1;
    return message;
}
