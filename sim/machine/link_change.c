/* --link: changes both directions of one cable. */
#include "sim/machine/machine.h"

#include <string.h>

/* The most vertices or neighbors that an error lists. */
static constexpr int MAX_LISTED_NAMES = 6;

static const SuboptionSpec link_keys[] = {
    {"bandwidth", suboption_parse_rate, offsetof(LinkProperties, bandwidth), nullptr},
    {"latency", suboption_parse_time, offsetof(LinkProperties, latency), nullptr},
    {"down", suboption_parse_flag, offsetof(LinkProperties, is_down), nullptr},
    {},
};

static char *format_option_name(const Machine *machine, guint32 vertex)
{
    g_autofree char *name = machine_format_vertex_name(machine, vertex);
    return normalize_vertex_name(name);
}

/* Returns a new string that lists the first and last name of each run of similar names. */
static char *format_vertex_ranges(const Machine *machine)
{
    GString *list = g_string_new(nullptr);
    g_autofree char *previous = g_strdup("");
    guint range_count = 0, range_size = 0;
    for (guint32 vertex = 0; vertex <= machine->vertex_count; vertex++) {
        g_autofree char *name =
            vertex < machine->vertex_count ? format_option_name(machine, vertex) : g_strdup("");
        gsize length = strcspn(name, G_CSET_DIGITS);
        if (length == 0 || length != strcspn(previous, G_CSET_DIGITS) ||
            strncmp(name, previous, length) != 0) {
            if (range_size > 1)
                g_string_append_printf(list, " to %s", previous);
            if (*name != '\0' && ++range_count > MAX_LISTED_NAMES)
                return g_string_free(g_string_append(list, ", ..."), false);
            g_string_append_printf(list, "%s%s", vertex > 0 && *name != '\0' ? ", " : "", name);
            range_size = 0;
        }
        range_size++;
        g_free(previous);
        previous = g_steal_pointer(&name);
    }
    return g_string_free(list, false);
}

static bool find_vertex(const Machine *machine, const char *text, guint32 *vertex, GError **error)
{
    g_autofree char *key = normalize_vertex_name(text);
    for (*vertex = 0; *vertex < machine->vertex_count; ++*vertex) {
        g_autofree char *name = format_option_name(machine, *vertex);
        if (g_str_equal(name, key))
            return true;
    }
    g_autofree char *ranges = format_vertex_ranges(machine);
    return set_usage_error(error, "this machine has no '%s' (there are %s)", text, ranges);
}

static bool find_link(const Machine *machine, guint32 from, guint32 to, guint32 *link,
                      GError **error)
{
    g_autoptr(GPtrArray) neighbors = g_ptr_array_new_with_free_func(g_free);
    for (*link = 0; *link < machine->link_count; ++*link) {
        LinkEnds ends;
        if (!machine_get_link_ends(machine, *link, &ends) || ends.from != from)
            continue;
        if (ends.to == to)
            return true;
        if (neighbors->len <= MAX_LISTED_NAMES)
            g_ptr_array_add(neighbors, neighbors->len < MAX_LISTED_NAMES
                                           ? format_option_name(machine, ends.to)
                                           : g_strdup("..."));
    }
    g_autofree char *from_name = format_option_name(machine, from);
    g_autofree char *to_name = format_option_name(machine, to);
    g_autofree char *list = usage_format_list(neighbors);
    return set_usage_error(error, "no link joins %s and %s; %s has links to %s", from_name, to_name,
                           from_name, neighbors->len > 0 ? list : "nothing");
}

bool machine_change_link(Machine *machine, const char *text, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, ",", 2);
    g_auto(GStrv) names = g_strsplit(parts[0] != nullptr ? parts[0] : "", ":", -1);
    if (g_strv_length(names) != 2 || parts[1] == nullptr || *parts[1] == '\0')
        return set_usage_error(error,
                               "'%s' is not two ends and a change, such as "
                               "leaf0:spine1,bandwidth=100MB/s or node3:switch,down",
                               text);
    guint32 vertices[2];
    if (!find_vertex(machine, names[0], &vertices[0], error) ||
        !find_vertex(machine, names[1], &vertices[1], error))
        return false;
    machine_allocate_links(machine);
    for (int direction = 0; direction < 2; direction++) {
        guint32 link;
        if (!find_link(machine, vertices[direction], vertices[1 - direction], &link, error) ||
            !suboptions_parse(parts[1], "key", link_keys, &machine->links[link], error))
            return false;
        machine->has_failed_link |= machine->links[link].is_down;
    }
    machine->has_changed_link = true;
    return true;
}
