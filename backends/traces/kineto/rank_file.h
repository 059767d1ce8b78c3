/* One rank's file, and the events that it is made of. Each event is one line. */
#pragma once

#include "backends/io/format.h"
#include "backends/io/sink.h"

/* A thread of the rank's process, or a stream of its device. */
typedef struct {
    gint64 pid, tid;
} KinetoTrack;

/* In nanoseconds since the start of the run, as are all times here. */
typedef struct {
    guint64 begin, end;
} KinetoInterval;

typedef struct {
    Sink *sink;
    guint32 task;
    KinetoTrack thread; /* the main thread */
    guint32 device;
    guint64 origin_ns;   /* the timestamp of time 0 */
    guint64 external_id; /* of the latest operator or annotation */
    guint64 correlation; /* of the latest call of the CUDA runtime */
} RankFile;

static inline char *kineto_append_microseconds(char *out, guint64 ns)
{
    return append_padded_uint(append_string(append_uint(out, ns / 1000), "."), ns % 1000, 3);
}

static inline char *kineto_append_timestamp(char *out, const RankFile *file, guint64 time)
{
    return kineto_append_microseconds(append_string(out, ", \"ts\": "), file->origin_ns + time);
}

static inline char *kineto_append_position(char *out, const RankFile *file, KinetoTrack track,
                                           guint64 time)
{
    out = append_int(append_string(out, ", \"pid\": "), track.pid);
    out = append_int(append_string(out, ", \"tid\": "), track.tid);
    return kineto_append_timestamp(out, file, time);
}

/* Writes a complete event up to its first argument, and returns the write position. `name` is the
 * contents of a JSON string, of any length. */
[[gnu::always_inline]] static inline char *kineto_begin_slice(const RankFile *file,
                                                              const char *category,
                                                              const char *name, KinetoTrack track,
                                                              KinetoInterval interval)
{
    char *out = append_string(sink_reserve(file->sink), "{\"ph\": \"X\", \"cat\": \"");
    out = append_string(append_string(out, category), "\", \"name\": \"");
    gsize length = strlen(name);
    if (G_LIKELY(length < SINK_RESERVE_BYTES / 4)) {
        out = append_bytes(out, name, length);
    } else {
        sink_commit(file->sink, out);
        sink_write(file->sink, name, length);
        out = sink_reserve(file->sink);
    }
    out = kineto_append_position(append_string(out, "\""), file, track, interval.begin);
    out = kineto_append_microseconds(append_string(out, ", \"dur\": "),
                                     interval.end - interval.begin);
    return append_string(out, ", \"args\": {");
}

/* As kineto_begin_slice(), with the latest external id as the first argument. */
[[gnu::always_inline]] static inline char *
kineto_begin_activity(const RankFile *file, const char *category, const char *name,
                      KinetoTrack track, KinetoInterval interval)
{
    char *out = kineto_begin_slice(file, category, name, track, interval);
    return append_uint(append_string(out, "\"External id\": "), file->external_id);
}

static inline void kineto_end_slice(const RankFile *file, char *out)
{
    sink_commit(file->sink, append_string(out, "}},\n"));
}

/* Starts an event of the main thread that has a new external id. */
[[gnu::always_inline]] static inline char *kineto_begin_operator(RankFile *file,
                                                                 const char *category,
                                                                 const char *name,
                                                                 KinetoInterval interval)
{
    file->external_id++;
    return kineto_begin_activity(file, category, name, file->thread, interval);
}

/* The events that name and order a track. `name` needs no escaping. */
void kineto_write_track_metadata(const RankFile *file, KinetoTrack track, const char *name);
