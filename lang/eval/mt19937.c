#include "lang/eval/mt19937.h"

/* The constants are those of Matsumoto and Nishimura's definition. */
static constexpr int WORD_COUNT = 312;
static constexpr int MIDDLE_OFFSET = 156; /* each new word mixes in the one this far ahead */

/* Returns word `index` of the initial state, given the previous word. */
static guint64 compute_seed_word(guint64 previous, guint32 index)
{
    return (6364136223846793005ULL * (previous ^ (previous >> 62))) + index;
}

static guint64 twist_word(guint64 word, guint64 next_word, guint64 middle_word)
{
    const guint64 low_bits = 0x7FFFFFFF;
    guint64 mixed = (word & ~low_bits) | (next_word & low_bits);
    return middle_word ^ (mixed >> 1) ^
           (-(mixed & 1) & 0xB5026F5AA96619E9ULL); /* a branch would mispredict */
}

static guint64 temper_word(guint64 word)
{
    word ^= (word >> 29) & 0x5555555555555555ULL;
    word ^= (word << 17) & 0x71D67FFFEDA60000ULL;
    word ^= (word << 37) & 0xFFF7EEE000000000ULL;
    return word ^ (word >> 43);
}

/* The first MIDDLE_OFFSET words depend only on the initial state, which is cheaper to
 * recompute than to store. */
static guint64 generate_early_word(RandomGenerator *rng)
{
    if (rng->position == 0) {
        rng->current_word = rng->middle_word = rng->seed;
        for (guint32 i = 1; i < MIDDLE_OFFSET; i++)
            rng->middle_word = compute_seed_word(rng->middle_word, i);
    }
    guint64 word = rng->current_word;
    rng->middle_word = compute_seed_word(rng->middle_word, rng->position + MIDDLE_OFFSET);
    rng->current_word = compute_seed_word(word, ++rng->position);
    return twist_word(word, rng->current_word, rng->middle_word);
}

/* Replaces all words with the next generation. */
static void twist_state(guint64 *words)
{
    for (int i = 0; i < MIDDLE_OFFSET; i++)
        words[i] = twist_word(words[i], words[i + 1], words[i + MIDDLE_OFFSET]);
    for (int i = MIDDLE_OFFSET; i < WORD_COUNT - 1; i++)
        words[i] = twist_word(words[i], words[i + 1], words[i - MIDDLE_OFFSET]);
    words[WORD_COUNT - 1] = twist_word(words[WORD_COUNT - 1], words[0], words[MIDDLE_OFFSET - 1]);
}

/* For a draw that RandomGenerator.words does not hold. */
[[gnu::noinline]] static guint64 generate_word(RandomGenerator *rng)
{
    if (rng->words) {
        rng->position = 0;
    } else if (rng->position < MIDDLE_OFFSET) {
        return generate_early_word(rng);
    } else {
        rng->words = g_new(guint64, WORD_COUNT);
        rng->words[0] = rng->seed;
        for (guint32 i = 1; i < WORD_COUNT; i++)
            rng->words[i] = compute_seed_word(rng->words[i - 1], i);
    }
    twist_state(rng->words);
    return rng->words[rng->position++];
}

guint64 random_generator_next(RandomGenerator *rng)
{
    return temper_word(G_LIKELY(rng->words && rng->position < WORD_COUNT)
                           ? rng->words[rng->position++]
                           : generate_word(rng));
}

double random_generator_next_double(RandomGenerator *rng)
{
    guint64 high = (guint32)random_generator_next(rng) >> 5;
    guint64 low = (guint32)random_generator_next(rng) >> 6;
    return (double)((high << 26) + low) * 0x1p-53;
}

void random_generator_unshare(RandomGenerator *rng)
{
    rng->words = g_memdup2(rng->words, WORD_COUNT * sizeof(guint64));
}

void random_generator_clear(RandomGenerator *rng)
{
    g_clear_pointer(&rng->words, g_free);
}
