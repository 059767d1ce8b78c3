#include "cli/sweep/dimension.h"

#include "base/usage_error.h"
#include "cli/sweep/quantity.h"
#include "cli/sweep/range.h"

#include <string.h>

/* Whether the comma between `value` and `item` belongs to the option's own syntax. */
static bool continues_value(const Variable *variable, const char *value, const char *item)
{
    if (variable->option == OPTION_COUNT || variable->key)
        return false;
    const OptionSpec *spec = &option_table[variable->option];
    if (g_strcmp0(item, spec->valueless_key) == 0)
        return true;
    if (!(spec->flags & OPTION_HAS_KEYS) || !strchr(item, '='))
        return false;
    if (spec->flags & OPTION_HAS_SUBJECT)
        return true;
    g_autofree char *key = g_strndup(item, strcspn(item, "="));
    g_autofree char *earlier_value = find_key_value(value, key);
    return strchr(value, '=') && !earlier_value;
}

/* Returns a new array of strings. Semicolons separate them if there is one, else commas. */
static GPtrArray *split_list(const Variable *variable, const char *list)
{
    bool has_semicolon = strchr(list, ';') != nullptr;
    g_auto(GStrv) parts = g_strsplit(list, has_semicolon ? ";" : ",", -1);
    GPtrArray *items = g_ptr_array_new_with_free_func(g_free);
    for (char **part = parts; *part; part++) {
        g_strstrip(*part);
        char *last = items->len > 0 ? items->pdata[items->len - 1] : nullptr;
        if (!has_semicolon && last && continues_value(variable, last, *part)) {
            items->pdata[items->len - 1] = g_strconcat(last, ",", *part, nullptr);
            g_free(last);
        } else if (**part || part[1] || !has_semicolon) { /* a semicolon may end the list */
            g_ptr_array_add(items, g_strdup(*part));
        }
    }
    return items;
}

static bool is_ellipsis(const char *item)
{
    return g_str_equal(item, "...") || g_str_equal(item, "…");
}

static bool expand_ranges(const GPtrArray *item_array, SweepUnit bare_unit, GPtrArray *texts,
                          GError **error)
{
    const char **items = (const char **)item_array->pdata;
    guint first_term = 0;
    for (guint i = 0; i < item_array->len; i++) {
        if (!*items[i])
            return set_usage_error(error, "value %u is empty", i + 1);
        if (!is_ellipsis(items[i]))
            continue;
        if (i == first_term || i + 1 == item_array->len)
            return set_usage_error(error, "'...' needs terms before it and a bound after it, as "
                                          "in 8,16,32,...,4096");
        g_autofree const char **range =
            g_memdup2(items + first_term, (i - first_term + 1) * sizeof *items);
        range[i - first_term] = items[i + 1];
        if (!range_expand(range, i - first_term + 1, bare_unit, texts, error))
            return false;
        first_term = ++i + 1;
    }
    for (guint i = first_term; i < item_array->len; i++)
        g_ptr_array_add(texts, g_strdup(items[i]));
    return texts->len > 0 || set_usage_error(error, "the list of values is empty");
}

/* Omits each value that equals an earlier one. */
static void set_values(SweepDimension *dimension, const GPtrArray *texts)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr);
    dimension->values = g_new(SweepValue, texts->len);
    for (guint i = 0; i < texts->len; i++) {
        const char *text = texts->pdata[i];
        Quantity quantity = {.amount = dimension->value_count};
        bool is_number = dimension->unit != SWEEP_UNIT_CATEGORY && quantity_parse(text, &quantity);
        char *canonical = is_number ? quantity_format_in_base_unit(quantity.amount, dimension->unit)
                                    : g_strdup(text);
        /* A spreadsheet reads 65536 as a number, but not 64K. */
        bool is_integer = dimension->unit == SWEEP_UNIT_NUMBER &&
                          program_parse_integer(text, &(gint64){}, nullptr);
        SweepValue value = {g_strdup(is_integer ? canonical : text), (double)quantity.amount};
        if (g_hash_table_add(seen, canonical))
            dimension->values[dimension->value_count++] = value;
        else
            g_free(value.text);
    }
}

bool dimension_parse(SweepDimension *dimension, const Variable *variable, const char *list,
                     const Program *program, GError **error)
{
    *dimension = (SweepDimension){.name = variable->name};
    if (variable->option == OPTION_TASKS)
        dimension->role = SWEEP_ROLE_TASKS;
    else if (variable->option == OPTION_SEED)
        dimension->role = SWEEP_ROLE_SEED;
    else if (variable->parameter_index >= 0)
        dimension->description =
            g_array_index(program->parameters, Parameter, variable->parameter_index).description;
    g_autoptr(GPtrArray) items = split_list(variable, list);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    if (!expand_ranges(items, variable->unit, texts, error))
        return false;
    dimension->unit =
        find_common_unit((const char *const *)texts->pdata, texts->len, variable->unit);
    set_values(dimension, texts);
    return true;
}

void dimension_clear(SweepDimension *dimension)
{
    for (guint i = 0; i < dimension->value_count; i++)
        g_free(dimension->values[i].text);
    g_free(dimension->values);
}
