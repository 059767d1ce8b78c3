#include "backends/io/output_stream.h"

#include "backends/io/escape.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

bool set_io_error(GError **error, const char *action, const char *name)
{
    const char *cause = g_strerror(errno);
    g_autofree char *display_name = escape_line(name);
    g_set_error(error, NCSIM_ERROR, NCSIM_ERROR_RUN, "cannot %s %s: %s", action, display_name,
                cause);
    return false;
}

bool output_stream_close_next(OutputStream *next, bool ok, GError **error)
{
    return next->close(next, ok ? error : nullptr) && ok;
}

typedef struct {
    OutputStream base;
    char *path; /* null if the descriptor is borrowed */
    char *display_name;
    int descriptor;
} FileStream;

static bool file_write(OutputStream *stream, const char *data, gsize length, GError **error)
{
    FileStream *file = (FileStream *)stream;
    if (file->descriptor < 0)
        file->descriptor = open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file->descriptor < 0)
        return set_io_error(error, "create", file->display_name);
    while (length > 0) {
        gssize written = write(file->descriptor, data, length);
        if (written >= 0) {
            data += written;
            length -= (gsize)written;
        } else if (errno == EAGAIN) { /* Node.js gives child processes non-blocking pipes */
            poll(&(struct pollfd){.fd = file->descriptor, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            return set_io_error(error, "write", file->display_name);
        }
    }
    return true;
}

static bool file_close(OutputStream *stream, GError **error)
{
    FileStream *file = (FileStream *)stream;
    bool ok = !file->path || file->descriptor < 0 || close(file->descriptor) == 0 ||
              set_io_error(error, "write", file->display_name);
    g_free(file->path);
    g_free(file->display_name);
    g_free(file);
    return ok;
}

static OutputStream *create_file_stream(const char *path, int descriptor, const char *display_name)
{
    FileStream *file = g_new(FileStream, 1);
    *file =
        (FileStream){{file_write, file_close}, g_strdup(path), g_strdup(display_name), descriptor};
    return &file->base;
}

OutputStream *file_stream_new(const char *path, const char *display_name)
{
    return create_file_stream(path, -1, display_name);
}

OutputStream *descriptor_stream_new(int descriptor, const char *display_name)
{
    return create_file_stream(nullptr, descriptor, display_name);
}

static bool null_write(OutputStream *, const char *, gsize, GError **)
{
    return true;
}

static bool null_close(OutputStream *stream, GError **)
{
    g_free(stream);
    return true;
}

OutputStream *null_stream_new(void)
{
    return g_memdup2(&(OutputStream){null_write, null_close}, sizeof(OutputStream));
}

typedef struct {
    OutputStream base;
    GString *text;
} MemoryStream;

static bool memory_write(OutputStream *stream, const char *data, gsize length, GError **)
{
    g_string_append_len(((MemoryStream *)stream)->text, data, (gssize)length);
    return true;
}

OutputStream *memory_stream_new(GString *text)
{
    return g_memdup2(&(MemoryStream){{memory_write, null_close}, text}, sizeof(MemoryStream));
}
