/* Converts libotf2's files to a line for each record, and back, so that the line-based fault
 * injector applies to them. A file whose lines are unchanged keeps its bytes.
 *
 * An event of traces/LOCATION.evt has the fields below, separated by spaces. A record of
 * traces.def is '#' and its bytes in hexadecimal; a string's text follows after a space. */
#pragma once

#include "backends/io/output_stream.h"

enum {
    OTF2_FIELD_TASK,
    OTF2_FIELD_THREAD,
    OTF2_FIELD_TIME,
    OTF2_FIELD_FLAGS, /* private */
    OTF2_FIELD_TYPE,
    OTF2_FIELD_ATTRIBUTES, /* hexadecimal; may be empty */
    OTF2_FIELD_BODY,       /* hexadecimal */
    OTF2_FIELD_COUNT,
};

/* The first byte of a record. */
enum : guint8 {
    OTF2_RECORD_END_OF_CHUNK = 0,
    OTF2_RECORD_END_OF_BUFFER = 1,
    OTF2_RECORD_END_OF_FILE = 2,
    OTF2_RECORD_CHUNK_HEADER = 3,
    OTF2_RECORD_TIMESTAMP = 5,
    OTF2_RECORD_ATTRIBUTES = 6,
    OTF2_RECORD_STRING = 10, /* in traces.def */
    OTF2_RECORD_ENTER = 12,
    OTF2_RECORD_LEAVE = 13,
    OTF2_RECORD_SEND = 14,
    OTF2_RECORD_ISEND = 15,
    OTF2_RECORD_ISEND_COMPLETE = 16,
    OTF2_RECORD_IRECV_REQUEST = 17,
    OTF2_RECORD_REQUEST_TEST = 20,
};

/* Both take ownership of `next`. The decoder's input must be a file that ncsim has just written. */
OutputStream *otf2_decoder_new(const char *name, OutputStream *next);
OutputStream *otf2_encoder_new(const char *name, OutputStream *next);
