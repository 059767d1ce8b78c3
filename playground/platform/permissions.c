/* The in-memory file system has no owners and no access control lists. */
#include "backends/io/permissions.h"

bool copy_permissions(const char *, int)
{
    return true;
}
