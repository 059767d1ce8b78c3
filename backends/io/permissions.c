#include "backends/io/permissions.h"

#include <errno.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL_ATTRIBUTE "system.posix_acl_access"

static bool copy_acl(const char *path, int descriptor)
{
    char acl[XATTR_SIZE_MAX];
    gssize length = getxattr(path, ACL_ATTRIBUTE, acl, sizeof acl);
    if (length > 0)
        return fsetxattr(descriptor, ACL_ATTRIBUTE, acl, (gsize)length, 0) == 0;
    /* The new file may have inherited the default ACL of its directory. */
    return fgetxattr(descriptor, ACL_ATTRIBUTE, nullptr, 0) <= 0 ||
           fremovexattr(descriptor, ACL_ATTRIBUTE) == 0;
}

bool copy_permissions(const char *path, int descriptor)
{
    struct stat previous;
    struct stat current;
    if (stat(path, &previous) != 0)
        return true;
    if (!copy_acl(path, descriptor) || fstat(descriptor, &current) != 0)
        return false;
    mode_t mode = previous.st_mode & ACCESSPERMS;
    /* Entries of a staged directory must remain movable and removable. */
    if (S_ISDIR(current.st_mode))
        mode |= S_IRWXU;
    if (current.st_gid != previous.st_gid && fchown(descriptor, (uid_t)-1, previous.st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
    if ((current.st_mode & ACCESSPERMS) != mode && fchmod(descriptor, mode) != 0)
        return false;
    /* Only root may change the owner; EINVAL means that this user namespace does not map it. */
    return current.st_uid == previous.st_uid ||
           fchown(descriptor, previous.st_uid, (gid_t)-1) == 0 || errno == EPERM || errno == EINVAL;
}
