/* The cost of a message between the two nearest tasks of an idle network, in picoseconds. */
#pragma once

typedef struct {
    double latency;  /* from the send's post to the receive's completion, for an empty message */
    double overhead; /* between consecutive messages of one task */
    double byte_time;
} LinearCosts;
