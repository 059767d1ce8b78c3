/* The global definitions of an OTF2 archive. Ids of each kind start at 0, and every definition
 * precedes its first reference. */
#pragma once

#include "backends/traces/otf2/archive.h"

typedef struct {
    const ArchiveWriter *archive;
    const InstrumentModel *model;
    const Run *run;
    OTF2_GlobalDefWriter *writer;
    OTF2_StringRef string_count;
    OTF2_StringRef empty, mpi;
    OTF2_StringRef file; /* the pattern's, once the regions are defined */
} DefinitionWriter;

OTF2_StringRef define_string(DefinitionWriter *definitions, const char *text);
OTF2_StringRef define_numbered_string(DefinitionWriter *definitions, const char *prefix,
                                      guint32 number);

/* The system tree, the location groups and the locations. */
void define_locations(DefinitionWriter *definitions);
void define_regions(DefinitionWriter *definitions);
/* The groups, the communicators and the topology of processes and threads. */
void define_communicators(DefinitionWriter *definitions);
