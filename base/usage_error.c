#include "base/usage_error.h"

#include "base/suggest.h"

#include <string.h>

bool set_usage_error(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(NCSIM_ERROR, NCSIM_ERROR_USAGE, format, arguments));
    va_end(arguments);
    return false;
}

char *usage_format_suggestion(const char *input, const GPtrArray *names)
{
    NameSuggestion suggestion = {.input = input};
    for (guint i = 0; i < names->len; i++)
        name_suggestion_add_candidate(&suggestion, names->pdata[i], strlen(names->pdata[i]));
    return *suggestion.nearest ? g_strdup_printf("; did you mean '%s'?", suggestion.nearest)
                               : g_strdup("");
}

char *usage_format_list(const GPtrArray *names)
{
    GString *list = g_string_new(nullptr);
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(list, "%s%s", i > 0 ? ", " : "", (const char *)names->pdata[i]);
    return g_string_free(list, false);
}

bool usage_find_choice(const char *input, const char *noun, GPtrArray *names, guint *index,
                       GError **error)
{
    if (g_ptr_array_find_with_equal_func(names, input, g_str_equal, index))
        return true;
    g_autofree char *suggestion = usage_format_suggestion(input, names);
    g_autofree char *list = usage_format_list(names);
    return set_usage_error(error, "unknown %s '%s'%s (there are %s)", noun, input, suggestion,
                           list);
}
