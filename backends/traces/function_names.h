/* The names of functions in the formats that have one for each Site: cms, xray and callgrind. */
#pragma once

#include "backends/common/writer.h"
#include "backends/traces/region_names.h"

/* What GCC appends to a function's name for the outlined body of its OpenMP parallel region. */
#define OUTLINED_SUFFIX "._omp_fn.0"

/* Whether a call tree has the MPI functions as callees of each operation. */
static inline bool shows_mpi_functions(guint features)
{
    return (features & (FEATURE_CALLERS | FEATURE_CALL_VARIANTS)) != 0;
}

/* As format_function_names(), with MPI's v form for a site that has unequal blocks: "gatherv_L6".
 * No region gets the name of a function that --instrument adds. */
GStrv format_site_names(const WriterContext *context, CharacterPredicate is_allowed);
