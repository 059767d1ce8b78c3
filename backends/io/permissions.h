/* Preserves the access rights of an output that is replaced. */
#pragma once

#include <glib.h>

/* Gives the open file `descriptor` the mode, ACL, group and owner of `path`, as far as this process
 * may. If the group cannot be kept, the new group gets no more rights than other users. Does
 * nothing if `path` does not exist. Sets errno on failure. */
bool copy_permissions(const char *path, int descriptor);
