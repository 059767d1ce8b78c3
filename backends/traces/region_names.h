/* Adjusts the names of regions where a format's parser would misread them. */
#pragma once

#include "sim/schedule/operation.h"

typedef bool (*CharacterPredicate)(gunichar character);

/* Returns a name for each Site, by id; free the result with g_strfreev(). In a region's name,
 * control characters become '?', and then those that fail `is_allowed` (if not null) become '_'.
 * It is never empty, and never equals the name of a statement, loop or operation. */
GStrv format_function_names(const GPtrArray *sites, CharacterPredicate is_allowed);

/* Returns the name of a region in a Chrome trace, as a JSON string with its quotes. */
char *format_chrome_region_name(const Site *region);
