/* Infers the recurrence of {a, b, c, ..., bound} and enumerates its terms. */
#include "lang/eval/integers.h"
#include "lang/eval/ranges.h"
#include "lang/eval/state.h"
#include "lang/language_limits.h"

#include <math.h>
#include <stdckdint.h>

/* Ratios such as 1/3 are inexact in binary. */
static constexpr double RATIO_TOLERANCE = 1e-9;
static constexpr double TERM_TOLERANCE = 1e-13;

/* In order of precedence. */
typedef enum {
    RULE_ADD = 1 << 0,
    RULE_MULTIPLY = 1 << 1,
    RULE_DIVIDE = 1 << 2, /* dropping the remainder */
    RULE_SCALE = 1 << 3,  /* by a fraction */
} ProgressionRule;

typedef struct {
    Eval *eval;
    const Ranges *range;
    gint64 first, second, bound;
    gint64 factor, divisor; /* from the first term to the second, if there is a third */
    StridedRangeVisitor *visit;
    void *data;
} Progression;

/* Returns 0 if the quotient is undefined or overflows. */
static gint64 divide_or_zero(gint64 a, gint64 b)
{
    return b == 0 || (a == G_MININT64 && b == -1) ? 0 : a / b;
}

static bool has_same_ratio(double first, double second, double previous, double term)
{
    if (first == 0 || second == 0 || fabs(first) == fabs(second))
        return false;
    return fabs((previous * (second / first)) - term) <= RATIO_TOLERANCE * fabs(term);
}

/* The rules that lead from `previous` to `term`, with the step that the first two terms set. */
static guint find_matching_rules(const Progression *progression, gint64 previous, gint64 term)
{
    guint rules = 0;
    if ((guint64)term - (guint64)previous ==
            (guint64)progression->second - (guint64)progression->first &&
        (term < previous) == (progression->second < progression->first))
        rules |= RULE_ADD;
    gint64 product = 0;
    if (get_magnitude(progression->factor) > 1 &&
        !ckd_mul(&product, previous, progression->factor) && product == term)
        rules |= RULE_MULTIPLY;
    if (get_magnitude(progression->divisor) > 1 &&
        divide_or_zero(previous, progression->divisor) == term &&
        divide_or_zero(previous, term) == progression->divisor)
        rules |= RULE_DIVIDE;
    if (has_same_ratio((double)progression->first, (double)progression->second, (double)previous,
                       (double)term))
        rules |= RULE_SCALE;
    return rules;
}

/* Evaluates the terms from the third on. */
static guint find_rules(Progression *progression, const Expr *terms)
{
    if (!terms)
        return RULE_ADD;
    progression->factor = divide_or_zero(progression->second, progression->first);
    progression->divisor = divide_or_zero(progression->first, progression->second);
    guint rules = find_matching_rules(progression, progression->first, progression->second);
    for (gint64 previous = progression->second; terms; terms = terms->next) {
        gint64 term = eval_int(progression->eval, terms);
        rules &= find_matching_rules(progression, previous, term);
        previous = term;
    }
    return rules;
}

static void visit_arithmetic_terms(const Progression *progression)
{
    StridedRange values = {progression->first, progression->first, 1};
    if (progression->second != progression->first) {
        bool is_ascending = progression->second > progression->first;
        if (is_ascending ? progression->bound < progression->first
                         : progression->bound > progression->first)
            return;
        guint64 step = (guint64)progression->second - (guint64)progression->first;
        values =
            (StridedRange){progression->first, progression->bound, is_ascending ? step : -step};
        values.last =
            (gint64)((guint64)progression->first + (strided_range_count_steps(values) * step));
    }
    progression->visit(values, progression->data);
}

/* Visits `term` if it is within the bound. Returns whether another term may follow. */
static bool visit_geometric_term(const Progression *progression, gint64 term, double ratio)
{
    bool is_growing = fabs(ratio) > 1;
    bool crosses_zero =
        ratio > 0 && (progression->first < 0 ? progression->bound > 0 : progression->bound < 0);
    guint64 bound_magnitude = crosses_zero ? 0 : get_magnitude(progression->bound);
    if (is_growing ? get_magnitude(term) > bound_magnitude : get_magnitude(term) < bound_magnitude)
        return false;
    progression->visit((StridedRange){term, term, 1}, progression->data);
    return (is_growing || term != 0) && !progression->eval->error;
}

static void visit_multiplied_terms(const Progression *progression)
{
    gint64 term = progression->first;
    while (visit_geometric_term(progression, term, (double)progression->factor))
        if (ckd_mul(&term, term, progression->factor))
            break;
}

static void visit_divided_terms(const Progression *progression)
{
    gint64 term = progression->first;
    while (visit_geometric_term(progression, term, 1 / (double)progression->divisor))
        term = divide_or_zero(term, progression->divisor);
}

static void visit_scaled_terms(const Progression *progression, double first, double ratio)
{
    for (int steps = 0; steps < MAX_ENUMERATED_VALUES; steps++) {
        double term = first * pow(ratio, steps);
        if (fabs(term - round(term)) <= TERM_TOLERANCE * fabs(term))
            term = round(term);
        if (!(fabs(term) < 0x1p63) || !visit_geometric_term(progression, (gint64)term, ratio))
            return;
    }
    eval_fail(progression->eval, progression->range->span,
              "this range has more than the limit of %d values", MAX_ENUMERATED_VALUES);
}

/* The fallback: {6, 6*5/2, 6*25/4, ...} is geometric only in floating point. */
static void visit_real_terms(const Progression *progression)
{
    const Expr *terms = progression->range->terms;
    double first = eval_real(progression->eval, terms);
    double second = eval_real(progression->eval, terms->next);
    double previous = second;
    for (terms = terms->next->next; terms; terms = terms->next) {
        double term = eval_real(progression->eval, terms);
        if (!has_same_ratio(first, second, previous, term)) {
            eval_fail(progression->eval, progression->range->span,
                      "this range is neither an arithmetic nor a geometric progression");
            return;
        }
        previous = term;
    }
    visit_scaled_terms(progression, first, second / first);
}

void progression_visit(Eval *eval, const Ranges *range, StridedRangeVisitor *visit, void *data)
{
    const Expr *second = range->terms->next;
    Progression progression = {eval, range, eval_int(eval, range->terms), .visit = visit,
                               .data = data};
    if (!second) {
        visit((StridedRange){progression.first, eval_int(eval, range->bound), 1}, data);
        return;
    }
    progression.second = eval_int(eval, second);
    guint rules = find_rules(&progression, second->next);
    progression.bound = eval_int(eval, range->bound);
    if (rules & RULE_ADD)
        visit_arithmetic_terms(&progression);
    else if (rules & RULE_MULTIPLY)
        visit_multiplied_terms(&progression);
    else if (rules & RULE_DIVIDE)
        visit_divided_terms(&progression);
    else if (rules & RULE_SCALE)
        visit_scaled_terms(&progression, (double)progression.first,
                           (double)progression.second / (double)progression.first);
    else
        visit_real_terms(&progression);
}
