/* The aggregate functions of LOGS. Only those that need sorted values store the values. */
#pragma once

#include "lang/ast.h"

typedef struct {
    Aggregate function;
    double percentile;
    GArray *results;     /* double */
    GArray *frequencies; /* double: the frequency of each result of a histogram */

    /* The values since the last aggregator_flush(). */
    GArray *values; /* double */
    gint64 value_count;
    double accumulator;        /* sum, mean, extremum, or mantissa of the product */
    double squared_deviations; /* sum of the squared deviations from the mean */
    gint64 exponent;           /* of the product */
} Aggregator;

Aggregator aggregator_make(Aggregate function, double percentile);
void aggregator_clear(Aggregator *aggregator);

/* Returns false if `value` is invalid for the function: a second distinct value for THE, or zero
 * for a harmonic or geometric mean. */
bool aggregator_add(Aggregator *aggregator, double value);
/* Appends the aggregate of the pending values, if there are any, to `results`. */
void aggregator_flush(Aggregator *aggregator);

/* Returns a new string: "mean", "90th percentile". For a histogram, the name of its first column.
 */
char *aggregator_format_name(const Aggregator *aggregator);
