/* The records of a trace without instrumentation, and the fields that it shares with one that has.
 */
#pragma once

#include "backends/traces/paraver/labels.h"
#include "backends/traces/paraver/layout.h"

/* Writes the .prv: its header, then its records in order of time. */
RecordSummary paraver_write_prv(const ParaverLayout *layout, Sink *sink);

/* Which times a communication record has: see docs/formats/paraver.md. */
typedef struct {
    bool shows_transfer, shows_receive;
} MessageTimeRules;

/* The logical send is always Op.posted. */
typedef struct {
    Time physical_send, logical_receive, physical_receive;
} MessageTimes;

MessageTimeRules paraver_get_message_time_rules(const WriterContext *context);

static inline MessageTimes paraver_get_message_times(const Op *send, MessageTimeRules rules)
{
    const TransferTimes *times = send->transfer_times;
    return (MessageTimes){rules.shows_transfer ? times->departed : send->posted,
                          rules.shows_receive ? times->receive_posted : send->receive_completed,
                          rules.shows_transfer ? times->arrived : send->receive_completed};
}

/* Appends the pairs that follow a collective call's own. */
char *paraver_append_collective_arguments(char *out, const MpiCollective *collective,
                                          guint64 communicator_id, guint32 task);

/* The result must fit in a ShortString. */
void paraver_format_field(ShortString *string, const char *prefix, guint64 number,
                          const char *suffix);
