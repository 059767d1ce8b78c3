/* libFuzzer's interface, for which it has no C header. */
#pragma once

#include <glib.h>

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size);
gsize LLVMFuzzerMutate(guint8 *data, gsize size, gsize max_size);
gsize LLVMFuzzerCustomMutator(guint8 *data, gsize size, gsize max_size, guint seed);
gsize LLVMFuzzerCustomCrossOver(const char *first, gsize first_size, const char *second,
                                gsize second_size, char *out, gsize max_size, guint seed);
