#include "backends/traces/function_names.h"

#define INSTRUMENT_NAME_REGEX "^main$|^MPI_|^gomp_thread_start$|^compute_L[0-9]+[._]"

GStrv format_site_names(const WriterContext *context, CharacterPredicate is_allowed)
{
    const GPtrArray *sites = context->run->sites;
    GStrv names = format_function_names(sites, is_allowed);
    for (guint id = 0; id < sites->len; id++) {
        const Site *site = sites->pdata[id];
        char *name = nullptr;
        if (site->has_unequal_blocks)
            name = g_strdup_printf("%sv_L%u", site->mnemonic, site->line);
        else if (site->is_region && context->instrumentation.features &&
                 g_regex_match_simple(INSTRUMENT_NAME_REGEX, names[id], G_REGEX_DEFAULT,
                                      G_REGEX_MATCH_DEFAULT))
            name = g_strconcat(names[id], "_region", nullptr);
        if (name) {
            g_free(names[id]);
            names[id] = name;
        }
    }
    return names;
}
