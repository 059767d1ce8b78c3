/* The one error domain. A message is complete and ready to print. */
#pragma once

#include <glib.h>

#define NCSIM_ERROR (g_quark_from_static_string("ncsim-error"))

typedef enum {
    NCSIM_ERROR_PATTERN, /* located: starts with "FILE:LINE:COLUMN: error: " */
    NCSIM_ERROR_USAGE,   /* an option's value is invalid */
    NCSIM_ERROR_RUN,     /* anything else, such as I/O or a limit with no source location */
} NcsimError;
