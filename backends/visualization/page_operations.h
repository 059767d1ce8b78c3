/* The compact encoding of a timeline's bars. page/operation_table.js documents the format. */
#pragma once

#include "backends/common/json_writer.h"
#include "backends/visualization/timeline_view.h"

typedef struct EncodedOperations EncodedOperations;

/* `view->bars` must not be null. Returns null if the JSON would exceed about `max_bytes`. */
EncodedOperations *encoded_operations_new(const TimelineView *view, gint64 max_bytes);
void encoded_operations_free(EncodedOperations *operations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EncodedOperations, encoded_operations_free)

/* The approximate size of the JSON. */
gint64 encoded_operations_get_bytes(const EncodedOperations *operations);
/* Writes the member "operations". */
void encoded_operations_write(const EncodedOperations *operations, JsonWriter *json);
