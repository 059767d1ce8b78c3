/* The KEY=VALUE,... lists of options such as --network and --noise. */
#pragma once

#include "base/time.h"
#include "base/usage_error.h"

typedef struct SuboptionSpec SuboptionSpec;
typedef bool SuboptionParser(const SuboptionSpec *spec, const char *text, gpointer field,
                             GError **error);

/* One key. A table of keys ends with a row whose `name` is null. */
struct SuboptionSpec {
    const char *name;
    SuboptionParser *parse;
    gsize offset;               /* of the field that it sets */
    const char *const *choices; /* for suboption_parse_choice(); null-terminated */
};

SuboptionParser suboption_parse_time;   /* Time; a bare number counts ns */
SuboptionParser suboption_parse_bytes;  /* gint64 */
SuboptionParser suboption_parse_rate;   /* double, in bytes per second; above 0 */
SuboptionParser suboption_parse_choice; /* guint: an index into SuboptionSpec.choices */
SuboptionParser suboption_parse_factor; /* double, from 1 to MAX_FACTOR */
SuboptionParser suboption_parse_flag;   /* bool: 0 or 1; the key alone stands for 1 */

constexpr int MAX_FACTOR = 1000000;

/* For a parser of an integer from `min` to `max`. */
bool suboption_read_count(const char *text, guint32 min, guint32 max, guint32 *count,
                          GError **error);

/* Sets the fields of `target` that `text` names. `noun` is what errors call a key. */
bool suboptions_parse(const char *text, const char *noun, const SuboptionSpec *specs,
                      gpointer target, GError **error);

/* Each appends ",KEY=VALUE" in a form that the parser of the same type accepts. A time is a bare
 * number of ns. */
void suboption_append_time(GString *text, const char *key, Time time);
void suboption_append_fractional_time(GString *text, const char *key, Time time, gint64 fraction);
void suboption_append_rate(GString *text, const char *key, double rate);
