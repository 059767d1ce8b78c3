#include "cli/sweep/range.h"

#include "base/units.h"
#include "base/usage_error.h"
#include "cli/sweep/quantity.h"
#include "lang/eval.h"

#include <math.h>

static constexpr long double MAX_SCALE = 1e12L;
/* A suffix is used for a value only if that needs at most three decimals. */
static constexpr int SUFFIX_SCALE = 1000;

SweepUnit find_common_unit(const char *const *texts, guint count, SweepUnit bare_unit)
{
    SweepUnit common = SWEEP_UNIT_CATEGORY;
    for (guint i = 0; i < count; i++) {
        Quantity quantity;
        if (!quantity_parse(texts[i], &quantity))
            return SWEEP_UNIT_CATEGORY;
        if (quantity.unit == SWEEP_UNIT_NUMBER && quantity.amount == 0)
            continue; /* valid in any unit */
        SweepUnit unit = quantity.unit == SWEEP_UNIT_NUMBER ? bare_unit : quantity.unit;
        if (common != SWEEP_UNIT_CATEGORY && unit != common)
            return SWEEP_UNIT_CATEGORY;
        common = unit;
    }
    return common == SWEEP_UNIT_CATEGORY ? bare_unit : common;
}

static bool is_nearly_integer(long double number)
{
    return fabsl(number - roundl(number)) <= 1e-14L * fabsl(number);
}

typedef struct {
    Quantity *items; /* the terms, then the bound */
    guint item_count;
    SweepUnit unit;
    long double scale; /* the factor that makes every item an integer */
} Range;

static bool select_scale(Range *range, GError **error)
{
    bool has_decimals = range->unit == SWEEP_UNIT_NANOSECONDS || range->unit == SWEEP_UNIT_PERCENT;
    range->scale = has_decimals ? SUFFIX_SCALE : 1;
    for (guint i = 0; i < range->item_count; i++)
        while (range->scale < MAX_SCALE &&
               !is_nearly_integer(range->items[i].amount * range->scale))
            range->scale *= 10;
    for (guint i = 0; i < range->item_count; i++)
        if (fabsl(range->items[i].amount * range->scale) >= 0x1p63L)
            return set_usage_error(error, "a value of the range needs more than 63 bits");
    return true;
}

/* Returns a new string: a pattern whose first statement loops over the scaled range. */
static char *format_loop(const Range *range)
{
    GString *text = g_string_new("for each term in {");
    const Quantity *first = &range->items[0], *bound = &range->items[range->item_count - 1];
    for (const Quantity *term = first; term < bound; term++)
        g_string_append_printf(text, "%.0Lf, ", term->amount * range->scale);
    /* After a single term, the step is one of its unit. */
    if (range->item_count == 2) {
        long double step = first->unit == SWEEP_UNIT_NUMBER ? 1 : first->factor;
        g_string_append_printf(text, "%.0Lf, ",
                               (first->amount + copysignl(step, bound->amount - first->amount)) *
                                   range->scale);
    }
    g_string_append_printf(text, "..., %.0Lf} all tasks synchronize", bound->amount * range->scale);
    return g_string_free(text, false);
}

/* Uses the largest suffix of the range in which `amount` is at least 1 and has few decimals. */
static char *format_value(const Range *range, long double amount)
{
    const Quantity *best = nullptr, *smallest = nullptr;
    for (const Quantity *item = range->items; item < range->items + range->item_count; item++) {
        if (range->unit == SWEEP_UNIT_NUMBER || (item->amount == 0 && !*item->suffix))
            continue;
        long double number = amount / item->factor;
        if (!smallest || item->factor < smallest->factor)
            smallest = item;
        if (number >= 1 && is_nearly_integer(number * SUFFIX_SCALE) &&
            (!best || item->factor > best->factor))
            best = item;
    }
    if (!best && smallest && is_nearly_integer(amount / smallest->factor * SUFFIX_SCALE))
        best = smallest;
    /* The language's multipliers take no decimals. */
    if (!best || (best->unit == SWEEP_UNIT_NUMBER && *best->suffix &&
                  !is_nearly_integer(amount / best->factor)))
        return quantity_format_in_base_unit(amount, range->unit);
    return quantity_format(amount, best);
}

static bool append_values(const Range *range, const Program *loop, GPtrArray *values,
                          GError **error)
{
    g_autoptr(Eval) eval = eval_new(loop, nullptr, 1, 1);
    g_autoptr(Sequence) sequence = eval_sequence(eval, loop->statements->body->ranges);
    if (eval->error)
        return set_usage_error(error,
                               "the range is neither an arithmetic nor a geometric progression");
    gint64 length = sequence_get_length(sequence);
    if (length == 0)
        return set_usage_error(error, "the range is empty: its terms lead away from its bound");
    if (length > (gint64)SWEEP_MAX_POINT_COUNT - values->len)
        return set_usage_error(error, "the range takes the sweep past the limit of %s points",
                               units_format_count(SWEEP_MAX_POINT_COUNT).text);
    for (gint64 value = 0; sequence_next(sequence, &value);)
        g_ptr_array_add(values, format_value(range, (long double)value / range->scale));
    return true;
}

bool range_expand(const char *const *items, guint item_count, SweepUnit bare_unit,
                  GPtrArray *values, GError **error)
{
    g_autofree Quantity *quantities = g_new(Quantity, item_count);
    for (guint i = 0; i < item_count; i++)
        if (!quantity_parse(items[i], &quantities[i]))
            return set_usage_error(error, "a range needs numbers, not '%s'", items[i]);
    Range range = {quantities, item_count, find_common_unit(items, item_count, bare_unit), 1};
    if (range.unit == SWEEP_UNIT_CATEGORY)
        return set_usage_error(error, "the values of a range must have units of one kind");
    if (!select_scale(&range, error))
        return false;
    g_autofree char *text = format_loop(&range);
    g_autoptr(Source) source = source_new("range", text, strlen(text), nullptr);
    g_autoptr(Program) loop = source ? program_parse(source, nullptr) : nullptr;
    if (!loop)
        return set_usage_error(error, "the range is too large");
    return append_values(&range, loop, values, error);
}
