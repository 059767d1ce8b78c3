/* The numeric codes of a Paraver trace, and the .pcf file that labels them. */
#pragma once

#include "backends/common/mpi_calls.h"
#include "backends/traces/paraver/paraver.h"

/* Event types. */
#define TYPE_EVENT "1000000"
#define TYPE_LINE "1000001"
#define TYPE_COLLECTIVE_SIZE "2000000"
#define TYPE_COLLECTIVE_GROUP "2000001"
#define TYPE_PROGRAM "40000001"
#define TYPE_MPI_MESSAGE "50000001"
#define TYPE_MPI_COLLECTIVE "50000002"
#define TYPE_MPI_BYTES_OUT "50100001"
#define TYPE_MPI_BYTES_IN "50100002"
#define TYPE_MPI_ROOT "50100003"
#define TYPE_MPI_COMMUNICATOR "50100004"
#define TYPE_USER_FUNCTION "60000019"

/* The value of TYPE_MPI_MESSAGE for MPI_Wait, which is no operation's MpiCall. */
#define VALUE_MPI_WAIT "5"

/* What the records of a trace contain. The .pcf labels optional values only if they occur. */
typedef struct {
    bool has_call[MPI_CALL_COUNT][2]; /* the second is a collective's non-blocking form */
    bool has_wait;
    gint64 max_collective_bytes; /* of TYPE_MPI_BYTES_OUT and TYPE_MPI_BYTES_IN */
} RecordSummary;

guint paraver_get_state_value(TaskState state);
guint paraver_get_event_value(OpKind kind);
guint paraver_get_call_value(MpiCall call, bool is_nonblocking_collective);
/* Returns the values of TYPE_USER_FUNCTION by Site.id: from 1 in order of first use, equal for
 * regions with equal names, and 0 for other sites. Free the array with g_free(). */
guint *paraver_number_regions(const Run *run);

/* Whether the run has a collective that coNCePTuaL lacks. Otherwise its trace is coNCePTuaL's. */
bool paraver_has_extended_collectives(const Run *run);

/* Writes the part that every .pcf has: the defaults, the states and coNCePTuaL's event types. */
Sink *paraver_open_pcf(const WriterContext *context, const char *default_level, GError **error);
void paraver_write_collective_argument_types(Sink *sink);
bool paraver_write_pcf(const WriterContext *context, const RecordSummary *summary, GError **error);
