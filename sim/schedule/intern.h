/* Adds sites, descriptors and groups to a schedule. Equal descriptors and groups are stored once.
 */
#pragma once

#include "sim/schedule/schedule.h"

typedef struct InternTable InternTable;

InternTable *intern_table_new(Schedule *schedule);
/* Numbers the communicators and frees the table. */
void intern_table_finish(InternTable *intern_table);

/* Adds a copy of `fields`, and derives its id, depth, statement, mnemonic and name. It takes
 * ownership of a region's name. */
const Site *intern_add_site(InternTable *intern_table, const Site *fields);
/* Returns the descriptor's index. */
guint32 intern_descriptor(InternTable *intern_table, const OpDescriptor *descriptor);
/* `members` are ascending and distinct. */
const Group *intern_group(InternTable *intern_table, const guint32 *members, guint32 count);
/* Like intern_group(), for all participants of a collective. */
const Group *intern_communicator(InternTable *intern_table, const guint32 *members, guint32 count);
/* Returns a copy of `data` that lives as long as the schedule, for the site's next descriptor. It
 * reuses the site's previous copy if the bytes are equal. */
gconstpointer intern_attachment(InternTable *intern_table, const Site *site, gconstpointer data,
                                gsize size);
/* Returns a copy of `data` that lives as long as the schedule. Recent equal arrays share one. */
gconstpointer intern_array(InternTable *intern_table, gconstpointer data, gsize size);
