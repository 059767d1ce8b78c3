/* libotf2 writes its files itself, so they pass through the Output's filter afterwards. */
#include "backends/traces/otf2/archive.h"

#include <errno.h>
#include <glib/gstdio.h>

static bool filter_file(const ArchiveWriter *archive, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(archive->directory, name, nullptr);
    g_autoptr(GError) cause = nullptr;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, &cause);
    if (!file || g_unlink(path) != 0) {
        g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN, "cannot write %s.otf2: %s",
                    output_get_base_name(archive->context->output),
                    cause ? cause->message : g_strerror(errno));
        return false;
    }
    Sink *sink =
        output_open_directory_file(archive->context->output, archive->directory, name, error);
    if (!sink)
        return false;
    sink_write(sink, g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    return sink_close(sink, error);
}

bool archive_filter_files(const ArchiveWriter *archive, GError **error)
{
    if (!filter_file(archive, "traces.def", error))
        return false;
    for (guint32 task = 0; task < archive->model->run->task_count; task++) {
        for (guint32 thread = 0; thread < archive->model->thread_count; thread++) {
            g_autofree char *name =
                g_strdup_printf("traces/%" G_GUINT64_FORMAT ".evt", get_location_id(task, thread));
            if (*archive_get_event_count(archive, task, thread) > 0 &&
                !filter_file(archive, name, error))
                return false;
        }
    }
    return true;
}
