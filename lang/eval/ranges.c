#include "lang/eval/ranges.h"

#include "lang/eval/integers.h"
#include "lang/eval/state.h"
#include "lang/language_limits.h"

/* Distances are unsigned, because two 64-bit integers may be up to 2**64 - 1 apart. */
static guint64 get_distance(gint64 a, gint64 b)
{
    return (guint64)MAX(a, b) - (guint64)MIN(a, b);
}

guint64 strided_range_count_steps(StridedRange values)
{
    return divide_unsigned(get_distance(values.first, values.last), values.stride);
}

bool strided_range_advance(StridedRange *values)
{
    if (values->first == values->last)
        return false;
    values->first = (gint64)((guint64)values->first +
                             (values->first < values->last ? values->stride : -values->stride));
    return true;
}

bool strided_range_clip(StridedRange *values, gint64 min, gint64 max)
{
    gint64 low = MIN(values->first, values->last);
    gint64 high = MAX(values->first, values->last);
    if (high < min || low > max)
        return false;
    /* Each end moves to the value nearest the bound, counting from the other end. */
    values->first = low;
    values->last = high;
    if (low < min)
        values->first = (gint64)((guint64)min + (get_distance(high, min) % values->stride));
    if (high > max)
        values->last = (gint64)((guint64)max - (get_distance(max, low) % values->stride));
    return values->first <= values->last;
}

/* A list comprehension, at one of its generators. */
typedef struct {
    Eval *eval;
    const Ranges *range;
    const Generator *generator;
    StridedRangeVisitor *visit;
    void *data;
} Comprehension;

static void visit_value(gint64 value, StridedRangeVisitor *visit, void *data)
{
    visit((StridedRange){value, value, 1}, data);
}

static void visit_generator_values(StridedRange values, void *data)
{
    const Comprehension *outer = data;
    Eval *eval = outer->eval;
    const Ranges *range = outer->range;
    guint64 step_count = strided_range_count_steps(values);
    eval_get_state(eval)->enumerated_count += MIN(step_count, MAX_ENUMERATED_VALUES) + 1;
    if (eval_get_state(eval)->enumerated_count > MAX_ENUMERATED_VALUES)
        eval_fail(eval, range->span,
                  "this list comprehension enumerates more than the limit of %d values",
                  MAX_ENUMERATED_VALUES);

    Comprehension inner = *outer;
    inner.generator = outer->generator->next;
    for (bool has_next = true; has_next && !eval->error;
         has_next = strided_range_advance(&values)) {
        eval->variables[outer->generator->variable] = values.first;
        if (inner.generator)
            ranges_visit(eval, inner.generator->ranges, visit_generator_values, &inner);
        else if (!range->filter || eval_int(eval, range->filter))
            visit_value(eval_int(eval, range->terms), outer->visit, outer->data);
    }
}

static void comprehension_visit(Eval *eval, const Ranges *range, StridedRangeVisitor *visit,
                                void *data)
{
    EvalState *state = eval_get_state(eval);
    if (state->comprehension_depth++ == 0)
        state->enumerated_count = 0;
    Comprehension comprehension = {eval, range, range->generators, visit, data};
    ranges_visit(eval, range->generators->ranges, visit_generator_values, &comprehension);
    state->comprehension_depth--;
}

void ranges_visit(Eval *eval, const Ranges *ranges, StridedRangeVisitor *visit, void *data)
{
    for (const Ranges *range = ranges; range && !eval->error; range = range->next) {
        if (range->kind == RANGE_COMPREHENSION)
            comprehension_visit(eval, range, visit, data);
        else if (range->kind != RANGE_LIST)
            progression_visit(eval, range, visit, data);
        else
            for (const Expr *term = range->terms; term; term = term->next)
                visit_value(eval_int(eval, term), visit, data);
    }
}

typedef struct {
    gint64 value;
    bool found;
} MembershipSearch;

static void search_strided_range(StridedRange values, void *data)
{
    MembershipSearch *search = data;
    search->found |= strided_range_clip(&values, search->value, search->value);
}

bool ranges_contain(Eval *eval, const Ranges *ranges, gint64 value)
{
    MembershipSearch search = {value, false};
    ranges_visit(eval, ranges, search_strided_range, &search);
    return search.found;
}

struct Sequence {
    GArray *strided_ranges;
    guint current; /* index of the strided range that holds the next value */
    gint64 length;
};

static void append_strided_range(StridedRange values, void *data)
{
    Sequence *sequence = data;
    g_array_append_val(sequence->strided_ranges, values);
    guint64 remaining_length = (guint64)(G_MAXINT64 - sequence->length);
    guint64 step_count = strided_range_count_steps(values);
    sequence->length += (gint64)(step_count < remaining_length ? step_count + 1 : remaining_length);
}

Sequence *eval_sequence(Eval *eval, const Ranges *ranges)
{
    Sequence *sequence = g_new0(Sequence, 1);
    sequence->strided_ranges = g_array_new(false, false, sizeof(StridedRange));
    ranges_visit(eval, ranges, append_strided_range, sequence);
    if (eval->error) {
        g_array_set_size(sequence->strided_ranges, 0);
        sequence->length = 0;
    }
    return sequence;
}

gint64 sequence_get_length(const Sequence *sequence)
{
    return sequence->length;
}

bool sequence_next(Sequence *sequence, gint64 *value)
{
    if (sequence->current == sequence->strided_ranges->len)
        return false;
    StridedRange *values =
        &g_array_index(sequence->strided_ranges, StridedRange, sequence->current);
    *value = values->first;
    if (!strided_range_advance(values))
        sequence->current++;
    return true;
}

void sequence_free(Sequence *sequence)
{
    if (!sequence)
        return;
    g_array_unref(sequence->strided_ranges);
    g_free(sequence);
}
