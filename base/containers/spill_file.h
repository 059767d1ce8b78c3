/* The temporary file of a container that has exceeded its memory budget. */
#pragma once

#include <glib.h>

/* Creates an unlinked file in TMPDIR. Returns its descriptor, or -1 with errno set. */
int spill_file_open(void);
/* Fails if `error_number`, the errno of opening or extending the file, is not 0. */
bool spill_file_check_error(int error_number, GError **error);
