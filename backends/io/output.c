#include "backends/io/output_config.h"

#include <string.h>
#include <unistd.h>

struct Output {
    const char *stream_path;
    guint thread_count;
    char *base_name;
    StagingDirectory *staging;
    GPtrArray *directories; /* their temporary paths */
    const Compression *compression;
    OutputFilter filter;
    bool is_child;
    const char *backend_name;
    bool is_dry_run;
    guint entry_count_before_dry_run;
    ByteCounter byte_counter; /* of main files and directories, before filters and compression */
};

const Compression *compression_get(guint index)
{
    static const Compression compressions[] = {
        {
            .name = "gzip",
            .extension = ".gz",
#ifdef HAVE_GZIP
            .open = gzip_stream_new,
#endif
        },
        {
            .name = "zstd",
            .extension = ".zst",
#ifdef HAVE_ZSTD
            .open = zstd_stream_new,
#endif
        },
    };
    return index < G_N_ELEMENTS(compressions) ? &compressions[index] : nullptr;
}

/* Takes ownership of both arguments. */
static Output *allocate_output(char *base_name, StagingDirectory *staging)
{
    Output *output = g_new0(Output, 1);
    output->thread_count = 1;
    output->base_name = base_name;
    output->staging = staging;
    output->directories = g_ptr_array_new_with_free_func(g_free);
    return output;
}

Output *output_new(const OutputDestination *destination)
{
    Output *output = allocate_output(g_path_get_basename(destination->stem),
                                     staging_new(destination->stem, destination->inputs));
    output->stream_path = destination->stream_path;
    output->byte_counter.progress = destination->progress;
    return output;
}

Output *output_new_child(Output *parent, const char *suffix)
{
    char *base_name = g_strconcat(parent->base_name, suffix, nullptr);
    Output *child = allocate_output(base_name, staging_new_child(parent->staging, base_name));
    child->is_child = true;
    return child;
}

void output_merge_child(Output *parent, Output *child)
{
    staging_merge_child(parent->staging, child->staging);
    output_free(child);
}

void output_set_backend_name(Output *output, const char *backend_name)
{
    output->backend_name = backend_name;
}

void output_free(Output *output)
{
    staging_free(output->staging);
    g_ptr_array_unref(output->directories);
    g_free(output->base_name);
    g_free(output);
}

void output_set_thread_count(Output *output, guint thread_count)
{
    output->thread_count = thread_count;
}

void output_set_filters(Output *output, const Compression *compression, OutputFilter filter)
{
    output->compression = compression;
    output->filter = filter;
}

StagingDirectory *output_get_staging(const Output *output)
{
    return output->staging;
}

const char *output_get_base_name(const Output *output)
{
    return output->base_name;
}

bool output_is_stream(const Output *output)
{
    return output->stream_path != nullptr;
}

bool output_has_filter(const Output *output)
{
    return output->filter.open != nullptr;
}

void output_set_owned_files(Output *output, OwnedFileFunc is_owned)
{
    if (!output->stream_path)
        staging_set_owned_files(output->staging, is_owned);
}

void output_begin_dry_run(Output *output)
{
    output_set_filters(output, nullptr, (OutputFilter){});
    output->is_dry_run = true;
    output->entry_count_before_dry_run = staging_get_entry_names(output->staging)->len;
    output->byte_counter.byte_count = 0;
}

gint64 output_end_dry_run(Output *output)
{
    /* Files that a library writes itself bypass the byte counter. */
    gint64 size = output->byte_counter.byte_count +
                  staging_truncate_entries(output->staging, output->entry_count_before_dry_run);
    output->is_dry_run = false;
    output->byte_counter.byte_count = 0;
    return size;
}

static Sink *open_sink(Output *output, const char *name, FileRole role, OutputStream *stream)
{
    if (output->filter.open)
        stream = output->filter.open(output->filter.data, name, stream);
    /* A filter shares state between files, so the writer must wait for each write. */
    bool threaded = output->thread_count > 1 && !output->filter.open;
    return sink_new(stream, threaded, role == FILE_MAIN ? &output->byte_counter : nullptr);
}

static OutputStream *open_stream_path(Output *output, const char *path)
{
    /* Disable the progress line, which would interleave with output on the same terminal. */
    Progress *progress = &output->byte_counter.progress;
    if (progress->report && isatty(STDOUT_FILENO)) {
        progress->report(progress->data, nullptr, 0, 0);
        progress->report = nullptr;
    }
    if (strcmp(path, "-") == 0)
        return descriptor_stream_new(STDOUT_FILENO, "standard output");
    return file_stream_new(path, path);
}

static OutputStream *open_file(Output *output, const char *name, GError **error)
{
    if (output->is_dry_run)
        return null_stream_new();
    if (output->stream_path)
        return open_stream_path(output, output->stream_path);
    g_autofree char *path = staging_add_file(output->staging, name, error);
    g_autofree char *display_name = staging_get_final_path(output->staging, name);
    return path ? file_stream_new(path, display_name) : nullptr;
}

Sink *output_open_file(Output *output, const char *suffix, FileRole role, GError **error)
{
    if (output->stream_path && role == FILE_COMPANION)
        return sink_new(null_stream_new(), false, nullptr);
    const Compression *compression = role == FILE_MAIN ? output->compression : nullptr;
    g_autofree char *name =
        g_strconcat(output->base_name, suffix, compression ? compression->extension : "", nullptr);
    OutputStream *stream = open_file(output, name, error);
    if (!stream)
        return nullptr;
    if (compression)
        stream = compression->open(stream, output->thread_count);
    return open_sink(output, name, role, stream);
}

Sink *output_open_terminal(Output *output)
{
    if (output->is_child) {
        g_autofree char *suffix = g_strdup_printf(".%s.txt", output->backend_name);
        GError *error = nullptr;
        Sink *sink = output_open_file(output, suffix, FILE_COMPANION, &error);
        return sink ? sink : sink_new_failed(error);
    }
    return sink_new(open_stream_path(output, "-"), output->thread_count > 1, nullptr);
}

const char *output_create_directory(Output *output, const char *suffix, GError **error)
{
    g_autofree char *name = g_strconcat(output->base_name, suffix, nullptr);
    char *path = staging_add_directory(output->staging, name, error);
    if (path)
        g_ptr_array_add(output->directories, path);
    return path;
}

Sink *output_open_directory_file(Output *output, const char *directory, const char *name, GError **)
{
    const Compression *compression = output->compression;
    g_autofree char *path =
        g_strconcat(directory, "/", name, compression ? compression->extension : "", nullptr);
    const char *relative_path = path + (strrchr(directory, '/') + 1 - directory);
    g_autofree char *display_name = staging_get_final_path(output->staging, relative_path);
    OutputStream *stream =
        output->is_dry_run ? null_stream_new() : file_stream_new(path, display_name);
    if (compression)
        stream = compression->open(stream, output->thread_count);
    return open_sink(output, relative_path, FILE_MAIN, stream);
}
