#include "backends/io/transaction.h"

#include "backends/io/locked_directory.h"
#include "backends/io/output_stream.h"
#include "backends/io/permissions.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Each fsync() waits for the device. Beyond this many files, one syncfs() is faster, although it
 * also writes other processes' data. */
static constexpr int MAX_FSYNC_COUNT = 64;

typedef struct {
    const char *source; /* null for a removal */
    const char *target;
    /* Set when the step is applied. */
    const char *backup; /* of the previous target, or null */
    bool creates_target;
} TransactionStep;

struct Transaction {
    GArray *steps[TRANSACTION_PHASE_COUNT]; /* TransactionStep */
    GArray *syncs;                          /* TransactionStep */
    GStringChunk *paths;
    guint backup_count;
};

Transaction *transaction_new(void)
{
    Transaction *transaction = g_new0(Transaction, 1);
    for (int phase = 0; phase < TRANSACTION_PHASE_COUNT; phase++)
        transaction->steps[phase] = g_array_new(false, false, sizeof(TransactionStep));
    transaction->syncs = g_array_new(false, false, sizeof(TransactionStep));
    transaction->paths = g_string_chunk_new(4096);
    return transaction;
}

void transaction_free(Transaction *transaction)
{
    for (int phase = 0; phase < TRANSACTION_PHASE_COUNT; phase++)
        g_array_unref(transaction->steps[phase]);
    g_array_unref(transaction->syncs);
    g_string_chunk_free(transaction->paths);
    g_free(transaction);
}

static void append_step(Transaction *transaction, GArray *steps, const char *source,
                        const char *target)
{
    TransactionStep step = {
        .source = source ? g_string_chunk_insert(transaction->paths, source) : nullptr,
        .target = g_string_chunk_insert(transaction->paths, target),
    };
    g_array_append_val(steps, step);
}

void transaction_add_removal(Transaction *transaction, const char *path)
{
    append_step(transaction, transaction->steps[TRANSACTION_PHASE_REMOVALS], nullptr, path);
}

void transaction_add_rename(Transaction *transaction, TransactionPhase phase, const char *source,
                            const char *target)
{
    append_step(transaction, transaction->steps[phase], source, target);
}

void transaction_add_sync(Transaction *transaction, const char *source, const char *target)
{
    append_step(transaction, transaction->syncs, source, target);
}

bool transaction_is_empty(const Transaction *transaction)
{
    for (int phase = 0; phase < TRANSACTION_PHASE_COUNT; phase++)
        if (transaction->steps[phase]->len > 0)
            return false;
    return true;
}

/* Returns whether `result`, of fsync() or syncfs(), is a success. Errors use `display_name`. */
static bool check_sync_result(int result, const char *display_name, GError **error)
{
    /* EINVAL: the file system does not support the call for this type of file. */
    return result == 0 || errno == EINVAL || set_io_error(error, "write", display_name);
}

static bool sync_directory(const char *path, int (*sync_descriptor)(int), GError **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return set_io_error(error, "open directory", path);
    bool ok = check_sync_result(sync_descriptor(descriptor), path, error);
    close(descriptor);
    return ok;
}

static bool prepare_source(const TransactionStep *step, bool use_fsync, GError **error)
{
    int descriptor = open(step->source, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return set_io_error(error, "write", step->target);
    bool ok = copy_permissions(step->target, descriptor) ||
              set_io_error(error, "keep the permissions of", step->target);
    ok = ok && (!use_fsync || check_sync_result(fsync(descriptor), step->target, error));
    close(descriptor);
    return ok;
}

static bool sync_sources(const GArray *syncs, const char *backup_directory, GError **error)
{
    bool use_fsync = syncs->len <= MAX_FSYNC_COUNT;
    for (guint i = 0; i < syncs->len; i++)
        if (!prepare_source(&g_array_index(syncs, TransactionStep, i), use_fsync, error))
            return false;
    return use_fsync || sync_directory(backup_directory, syncfs, error);
}

static bool sync_target_directories(const GArray *steps, GError **error)
{
    g_autoptr(GHashTable) synced = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    for (guint i = 0; i < steps->len; i++) {
        char *directory = g_path_get_dirname(g_array_index(steps, TransactionStep, i).target);
        if (g_hash_table_add(synced, directory) && !sync_directory(directory, fsync, error))
            return false;
    }
    return true;
}

static bool apply_step(Transaction *transaction, TransactionStep *step,
                       const char *backup_directory, GError **error)
{
    g_autofree char *backup =
        g_strdup_printf("%s/%u", backup_directory, transaction->backup_count++);
    /* A hard link keeps the target's name valid throughout. If the file system refuses one, this
     * step cannot be rolled back. */
    bool has_backup =
        (step->source ? link(step->target, backup) : rename(step->target, backup)) == 0;
    bool is_absent = !has_backup && errno == ENOENT;
    if (!step->source && !has_backup && !is_absent)
        return set_io_error(error, "remove", step->target);
    if (step->source && rename(step->source, step->target) != 0)
        return set_io_error(error, "write", step->target);
    step->backup = has_backup ? g_string_chunk_insert(transaction->paths, backup) : nullptr;
    step->creates_target = step->source && is_absent;
    return true;
}

static bool apply_steps(Transaction *transaction, const char *backup_directory, GError **error)
{
    bool needs_sync = transaction->syncs->len > 0;
    for (int phase = 0; phase < TRANSACTION_PHASE_COUNT; phase++) {
        GArray *steps = transaction->steps[phase];
        for (guint i = 0; i < steps->len; i++)
            if (!apply_step(transaction, &g_array_index(steps, TransactionStep, i),
                            backup_directory, error))
                return false;
        if (needs_sync && !sync_target_directories(steps, error))
            return false;
    }
    return true;
}

static void roll_back(const Transaction *transaction)
{
    for (int phase = TRANSACTION_PHASE_COUNT; phase-- > 0;) {
        const GArray *steps = transaction->steps[phase];
        for (guint i = 0; i < steps->len; i++) {
            const TransactionStep *step = &g_array_index(steps, TransactionStep, i);
            if (step->backup)
                (void)rename(step->backup, step->target);
            else if (step->creates_target)
                (void)rename(step->target, step->source);
        }
    }
}

bool transaction_commit(Transaction *transaction, const char *backup_directory, GError **error)
{
    if (!sync_sources(transaction->syncs, backup_directory, error))
        return false;
    sigset_t previous_mask = block_signals();
    bool ok = apply_steps(transaction, backup_directory, error);
    if (!ok)
        roll_back(transaction);
    restore_signals(&previous_mask);
    return ok;
}
