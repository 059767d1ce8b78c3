#include "cli/help.h"

#include "backends/backend.h"
#include "backends/io/escape.h"
#include "base/usage_error.h"
#include "cli/options.h"
#include "sim/collectives/algorithms.h"

static constexpr int LINE_WIDTH = 80;
static constexpr int OPTION_MARGIN = 28;
static constexpr int NAME_MARGIN = 14;
static constexpr int ROUTINE_MARGIN = 18;

/* Appends `label`, then `text` word-wrapped and indented to column `margin`. */
static void append_row(GString *out, int margin, const char *label, const char *text)
{
    g_string_append_printf(out, "  %s", label);
    glong column = 2 + g_utf8_strlen(label, -1);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    for (char **word = words; *word; word++) {
        glong length = g_utf8_strlen(*word, -1);
        if (word == words ? column + 2 > margin : column + 1 + length >= LINE_WIDTH) {
            g_string_append_c(out, '\n');
            column = 0;
        }
        int padding = (int)MAX(1, margin - column);
        g_string_append_printf(out, "%*s%s", padding, "", *word);
        column += padding + length;
    }
    g_string_append_c(out, '\n');
}

static void append_option(GString *out, char short_name, const char *name, const char *value_name,
                          const char *help)
{
    const char short_form[] = {'-', short_name, ',', '\0'};
    g_autofree char *label = g_strdup_printf("%3s --%s%s%s", short_name ? short_form : "", name,
                                             value_name ? "=" : "", value_name ? value_name : "");
    g_autofree char *escaped_label = escape_line(label);
    append_row(out, OPTION_MARGIN, escaped_label, help);
}

static void append_algorithms(GString *out)
{
    g_string_append(out, "\nCollective algorithms:\n");
    for (CollectiveRoutine routine = 0; routine < ROUTINE_COUNT; routine++) {
        g_autoptr(GString) list = g_string_new("auto");
        for (const Algorithm *const *algorithm = routine_types[routine].algorithms; *algorithm;
             algorithm++)
            g_string_append_printf(list, ", %s", (*algorithm)->name);
        append_row(out, ROUTINE_MARGIN, routine_types[routine].name, list->str);
    }
}

static void append_backends(GString *out)
{
    g_string_append(out, "\nBack ends:\n");
    const Backend *backend = nullptr;
    for (guint i = 0; (backend = backend_get(i)); i++) {
        g_autofree char *text =
            backend->extension ? g_strdup_printf("%s (%s)", backend->summary, backend->extension)
                               : g_strdup(backend->summary);
        append_row(out, NAME_MARGIN, backend->name, text);
    }
}

static void append_damage(GString *out)
{
    g_autoptr(GPtrArray) kinds = g_ptr_array_new();
    for (guint i = 0; damage_get_kind_name(i); i++)
        g_ptr_array_add(kinds, (gpointer)damage_get_kind_name(i));
    g_autofree char *list = usage_format_list(kinds);
    g_string_append(out, "\nDamage:\n");
    append_row(out, NAME_MARGIN, "kinds", list);
}

static void append_parameters(GString *out, const Program *program)
{
    g_autofree char *name = escape_line(program->source->name);
    g_string_append_printf(out, "\nOptions of %s:%s\n", name,
                           program->parameters->len > 0 ? "" : " none");
    for (guint i = 0; i < program->parameters->len; i++) {
        const Parameter *parameter = &g_array_index(program->parameters, Parameter, i);
        g_autofree char *description = escape_line(parameter->description);
        g_autofree char *help = g_strdup_printf("%s (default %" G_GINT64_FORMAT ")", description,
                                                parameter->default_value);
        append_option(out, parameter->short_name, parameter->long_name, "N", help);
    }
}

char *format_help(const Program *program)
{
    GString *out = g_string_new(
        "Usage: ncsim [OPTION...] PATTERN.ncptl [PATTERN-OPTION...]\n"
        "       ncsim [OPTION...] --program='task 0 sends a 1 kilobyte message to task 1'\n"
        "\n"
        "Simulates a communication pattern, written in the coNCePTuaL language, and\n"
        "writes traces, totals and pictures of the run. PATTERN - is standard input.\n");
    for (const OptionSpec *option = option_table; option < option_table + OPTION_COUNT; option++) {
        if (option->heading)
            g_string_append_printf(out, "\n%s:\n", option->heading);
        append_option(out, option->short_name, option->name, option->value_name, option->help);
    }
    append_algorithms(out);
    append_backends(out);
    append_damage(out);
    g_string_append(out,
                    "\nExit status: 0 success; 1 error in the pattern or in I/O; 2 usage error;\n"
                    "3 deadlock or leftover messages (the outputs are still written).\n");
    if (program)
        append_parameters(out, program);
    return g_string_free(out, false);
}
