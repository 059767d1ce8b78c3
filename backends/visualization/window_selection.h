/* The operations that a part of a timeline needs: those in it, and those that they refer to. */
#pragma once

#include "backends/visualization/timeline_view.h"

typedef struct WindowSelection WindowSelection;

/* Reads the whole timeline, and adds every collective to `summarizer`. Returns null if the window
 * has over `max_count` operations or messages. */
WindowSelection *window_selection_new(const TimelineView *view, CollectiveSummarizer *summarizer,
                                      gint64 max_count);
void window_selection_free(WindowSelection *selection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WindowSelection, window_selection_free)

/* Whether any operation of `task` may be selected. */
bool window_selection_has_task(const WindowSelection *selection, guint32 task);
/* Whether `op` is in the window; or is an end of a message that is sent, in transfer, received or
 * awaited in it; or is a call by one of its tasks of a collective that is in it. */
bool window_selection_has_operation(const WindowSelection *selection, const Op *op);
