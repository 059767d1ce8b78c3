/* The keys and values at the top of a log file, which THE VALUE OF reads. */
#pragma once

#include "backends/common/writer.h"

typedef struct Comments Comments;

Comments *comments_new(const WriterContext *context);
void comments_free(Comments *comments);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Comments, comments_free)

/* Writes a "# KEY: VALUE" line for each comment. */
void comments_write(Comments *comments, guint32 task, Sink *sink);
/* Returns the item's text or, if it is a key, its value: empty for an unknown key. Valid until a
 * call for another task. */
const char *comments_resolve(Comments *comments, guint32 task, const OutputItem *item);

/* Whether `text` contains the comments that ncsim writes for the decimal task id `task`. */
bool comments_match_task(const char *text, const char *task);
/* Returns the reason why the run's elapsed_usecs is no measurement of a network, or null. */
const char *comments_get_clock_warning(const Run *run);
