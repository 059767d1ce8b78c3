/* The names and sizes of a run's collectives, by source line. */
#pragma once

#include "sim/results/timeline.h"

typedef struct {
    char text[sizeof "ireduce-scatter"];
} OperationName;

/* As in MPI, the name has the prefix "i" if the collective is asynchronous, and the suffix "v" if
 * it has CollectiveOperands.block_sizes: "multicast", "allreduce", "ialltoallv". */
OperationName collective_get_name(const OpDescriptor *descriptor);

/* The instances with one name on one line. */
typedef struct {
    const Site *site; /* one of those on the line */
    OperationName name;
    gint64 min_bytes, max_bytes; /* of OpDescriptor.bytes; in a v form, of the blocks */
} CollectiveSummary;

/* "task" or "pair" if the summary's sizes are those of a block; else "". */
const char *collective_summary_get_block_unit(const CollectiveSummary *summary);

typedef struct CollectiveSummarizer CollectiveSummarizer;

CollectiveSummarizer *collective_summarizer_new(void);
/* `op` is one member's operation in a collective. */
void collective_summarizer_add(CollectiveSummarizer *summarizer, const Op *op);
/* Frees `summarizer`. Returns its CollectiveSummary elements, sorted by line and then by name. */
GArray *collective_summarizer_finish(CollectiveSummarizer *summarizer);
