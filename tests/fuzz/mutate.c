/* Most single-byte mutations cause a syntax error. These keep an input well-formed, so that it
 * reaches the arithmetic and the engine. */
#include "tests/fuzz/libfuzzer.h"

#include <string.h>

/* Separated by '|'. A later mutation can replace the numbers inside an expression in turn. */
static const char replacements[] =
    "0|1|2|3|7|64|65536|2147483647|4294967296|1T|1000000000000000|4611686018427387904|"
    "9223372036854775807|0.001|(-1)|(-9223372036854775807-1)|num_tasks|(1+2)|(1-2)|(2*3)|"
    "(4/2)|(5 mod 3)|(2**3)|(1<<2)|(4>>1)|(1 if 2<3 otherwise 4)|root(2,9)|log10(10)|"
    "random_uniform(1,5)|processor_of(1)|mesh_neighbor((2*,2),1,(1,1))|knomial_child(0,1,2,8)|"
    "tree_child(0,1,2)";

/* A linear congruential generator, which is cheaper than seeding a GRand. */
static gsize draw_random(guint *seed, gsize bound)
{
    *seed = *seed * 1664525U + 1013904223U;
    return (*seed >> 8) % MAX(bound, 1);
}

static gsize copy_truncated(const GString *text, void *out, gsize max_size)
{
    gsize size = MIN(text->len, max_size);
    memcpy(out, text->str, size);
    return size;
}

/* Half of the time, replaces a number with a boundary value or with an expression. */
gsize LLVMFuzzerCustomMutator(guint8 *data, gsize size, gsize max_size, guint seed)
{
    g_autoptr(GString) text = g_string_new_len((const char *)data, (gssize)size);
    gsize begin = draw_random(&seed, size);
    begin += strcspn(text->str + begin, "0123456789");
    gsize length = strspn(text->str + begin, "0123456789");
    if (length == 0 || draw_random(&seed, 2))
        return LLVMFuzzerMutate(data, size, max_size);
    g_auto(GStrv) choices = g_strsplit(replacements, "|", 0);
    g_string_erase(text, (gssize)begin, (gssize)length);
    g_string_insert(text, (gssize)begin, choices[draw_random(&seed, g_strv_length(choices))]);
    return copy_truncated(text, data, max_size);
}

static gsize pick_line_start(const char *text, gsize size, guint *seed)
{
    const char *line_end = memrchr(text, '\n', draw_random(seed, size + 1));
    return line_end ? (gsize)(line_end - text) + 1 : 0;
}

/* The first lines of one input, then the last lines of another. */
gsize LLVMFuzzerCustomCrossOver(const char *first, gsize first_size, const char *second,
                                gsize second_size, char *out, gsize max_size, guint seed)
{
    gsize head = pick_line_start(first, first_size, &seed);
    gsize tail = pick_line_start(second, second_size, &seed);
    g_autoptr(GString) text = g_string_new_len(first, (gssize)head);
    g_string_append_len(text, second + tail, (gssize)(second_size - tail));
    return copy_truncated(text, out, max_size);
}
