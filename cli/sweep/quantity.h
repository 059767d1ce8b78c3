/* Numbers with the units of any option, for ranges and searches over an option's values. */
#pragma once

#include "backends/sweep/sweep.h"

typedef struct {
    long double amount; /* in the base unit of SweepUnit; exact for every 64-bit integer */
    long double factor; /* of `suffix` */
    const char *suffix; /* points into the parsed text */
    /* SWEEP_UNIT_NUMBER if there is no suffix, or only a multiplier such as K. */
    SweepUnit unit;
} Quantity;

/* "8", "64K", "2.5us", "1MiB", "100Gb/s", "5%". Returns false for any other text. */
bool quantity_parse(const char *text, Quantity *quantity);
/* Returns a new string: `amount` as a decimal multiple of the suffix of `notation`. */
char *quantity_format(long double amount, const Quantity *notation);
/* Returns a new string: `amount` with the suffix of the base unit. */
char *quantity_format_in_base_unit(long double amount, SweepUnit unit);
