/* The random number generator: MT19937-64, seeded with one integer. */
#pragma once

#include <glib.h>

/* Zero-initialize all but `seed`. The 2.5 kB state array is allocated only after 156 draws, which
 * keeps a million per-processor generators small. */
typedef struct {
    guint64 seed;
    guint64 current_word,
        middle_word; /* initial-state words for the next draw, while `words` is null */
    guint64 *words;
    guint32 position;
    bool has_cached_gaussian;
    double cached_gaussian; /* the second of a pair of Gaussian values */
} RandomGenerator;

guint64 random_generator_next(RandomGenerator *rng);
/* Uniform on [0, 1), from two draws. */
double random_generator_next_double(RandomGenerator *rng);
/* Makes a bitwise copy of a generator independent of its original. */
void random_generator_unshare(RandomGenerator *rng);
void random_generator_clear(RandomGenerator *rng);
