/* --damage: fault injection into traces, with a list of the injected faults. */
#pragma once

#include "backends/common/writer.h"
#include "backends/damage/formats.h"
#include "backends/io/output_config.h"

constexpr int MAX_DAMAGE_COUNT = 1000000;

typedef struct Damage Damage;

/* Parses "KIND[:COUNT],...". Errors are NCSIM_ERROR_USAGE. */
Damage *damage_parse(const char *text, GError **error);
void damage_free(Damage *damage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Damage, damage_free)

/* Returns null if `index` is out of range. */
const char *damage_get_kind_name(guint index);

/* A back end into whose output faults are injected. */
typedef struct {
    const char *name; /* for error messages */
    const DamageFormat *format;
    WriterFunc write;
} DamageTarget;

/* Fails unless the target's format supports every requested kind. */
bool damage_check_target(const Damage *damage, DamageTarget target, GError **error);

/* Selects the injection points, with one dry run of the target per requested kind. Sets `filter` to
 * the filter that injects the faults during the target's next run. */
bool damage_prepare(Damage *damage, DamageTarget target, const WriterContext *context,
                    OutputFilter *filter, GError **error);

/* InjectedFault: every fault injected so far, in all back ends. */
const GArray *damage_get_injected_faults(const Damage *damage);
