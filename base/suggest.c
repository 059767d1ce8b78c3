#include "base/suggest.h"

#include <string.h>

static constexpr gsize MAX_NAME_LENGTH = sizeof((NameSuggestion){}.nearest) - 1;

static bool is_same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* Optimal string alignment distance: insertions, deletions, substitutions and transpositions. */
static guint compute_edit_distance(const char *a, gsize a_length, const char *b, gsize b_length)
{
    guint cost[MAX_NAME_LENGTH + 1][MAX_NAME_LENGTH + 1] = {};
    for (guint i = 0; i <= a_length; i++) {
        for (guint j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            guint best = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = MIN(best, cost[i - 1][j - 1] + !is_same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && is_same_letter(a[i - 1], b[j - 2]) &&
                is_same_letter(a[i - 2], b[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a_length][b_length];
}

void name_suggestion_add_candidate(NameSuggestion *suggestion, const char *candidate, gsize length)
{
    gsize input_length = strlen(suggestion->input);
    if (input_length > MAX_NAME_LENGTH || length > MAX_NAME_LENGTH)
        return;
    guint distance = compute_edit_distance(suggestion->input, input_length, candidate, length);
    gsize max_distance = MAX(input_length, length) / 3;
    if (distance > max_distance || (suggestion->nearest[0] && distance >= suggestion->distance))
        return;
    g_strlcpy(suggestion->nearest, candidate, length + 1);
    suggestion->distance = distance;
}
