#include "base/containers/spill_file.h"

#include "base/error.h"

#include <fcntl.h>
#include <glib/gstdio.h>

int spill_file_open(void)
{
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "ncsim-XXXXXX", nullptr);
    int file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (file >= 0)
        g_unlink(path);
    return file;
}

bool spill_file_check_error(int error_number, GError **error)
{
    if (error_number == 0)
        return true;
    g_autofree char *directory = g_filename_display_name(g_get_tmp_dir());
    g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN,
                "cannot write the temporary file for a run this long in %s: %s; "
                "set TMPDIR to a writable directory with more free space",
                directory, g_strerror(error_number));
    return false;
}
