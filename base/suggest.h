/* Finds the candidate name with the smallest edit distance to a misspelled input. */
#pragma once

#include <glib.h>

/* Initialize as {.input = ...}. */
typedef struct {
    const char *input;
    char nearest[40]; /* empty while no candidate is close enough */
    guint distance;
} NameSuggestion;

/* Letter case is ignored. Of candidates at equal distance, the first is kept. */
void name_suggestion_add_candidate(NameSuggestion *suggestion, const char *candidate, gsize length);
