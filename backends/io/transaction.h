/* A set of renames and removals that is rolled back if one of them fails.
 *
 * A file is replaced by a single rename(), after the new file is flushed, so after a power failure
 * its name holds either the complete old file or the complete new one. A transaction that replaces
 * and removes nothing does not wait for the disk. */
#pragma once

#include <glib.h>

typedef struct Transaction Transaction;

/* Each phase reaches the disk before the next starts, so at any moment a manifest lists every file
 * that ncsim wrote in its directory. */
typedef enum {
    TRANSACTION_PHASE_REMOVALS,
    TRANSACTION_PHASE_MANIFESTS,
    TRANSACTION_PHASE_OUTPUTS,
    TRANSACTION_PHASE_COUNT,
} TransactionPhase;

Transaction *transaction_new(void);
void transaction_free(Transaction *transaction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Transaction, transaction_free)

void transaction_add_removal(Transaction *transaction, const char *path);
void transaction_add_rename(Transaction *transaction, TransactionPhase phase, const char *source,
                            const char *target);
/* Before any rename, `source` gets the permissions of `target`, if that exists, and is flushed. */
void transaction_add_sync(Transaction *transaction, const char *source, const char *target);
bool transaction_is_empty(const Transaction *transaction);

/* Keeps replaced and removed files in `backup_directory`, under numeric names, for the rollback.
 * It must be on the same file system as the targets. */
bool transaction_commit(Transaction *transaction, const char *backup_directory, GError **error);
