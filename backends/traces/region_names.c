#include "backends/traces/region_names.h"

#include "backends/io/escape.h"

/* A generated Site.name, or Callgrind's recursion suffix. */
#define RESERVED_NAME_REGEX "^[a-z_]+[0-9]*_L[0-9]+$|'[0-9]+$"

#define REGION_SUFFIX "_region"

/* DevTools takes an event with one of these names for Chrome's own, whatever its category. It then
 * rejects the whole trace, or drops the event or its thread, for lack of that event's arguments. */
static const char *const devtools_event_names[] = {
    "CpuProfile",
    "DOMStats",
    "InvalidateLayout",
    "LayoutShift",
    "MarkDOMContent",
    "MarkLoad",
    "Paint",
    "PaintTimingVisualizer::Viewport",
    "ParseAuthorStyleSheet",
    "ParseHTML",
    "PreloadRenderBlockingStatusChange",
    "RequestIdleCallback",
    "ResourceChangePriority",
    "ResourceFinish",
    "ResourceMarkAsCached",
    "ResourceReceiveResponse",
    "ResourceReceivedData",
    "ResourceSendRequest",
    "ResourceWillSendRequest",
    "SchedulePostTaskCallback",
    "ScheduleStyleRecalculation",
    "SetLayerTreeId",
    "SoftNavigationStart",
    "StyleInvalidatorInvalidationTracking",
    "StyleRecalcInvalidationTracking",
    "SyntheticNetworkRequest",
    "TimerInstall",
    "TracingSessionIdForWorker",
    "TracingStartedInBrowser",
    "TracingStartedInPage",
    "WebSocketCreate",
    "WebSocketDestroy",
    "WebSocketReceive",
    "WebSocketReceiveHandshakeResponse",
    "WebSocketSend",
    "WebSocketSendHandshakeRequest",
    "firstContentfulPaint",
    "firstPaint",
    "largestContentfulPaint::Candidate",
    "process_name",
    "thread_name",
    nullptr,
};

static char *format_region_name(const Site *site, CharacterPredicate is_allowed,
                                const GRegex *reserved_names)
{
    g_autofree char *line = escape_line(site->name);
    if (*g_strstrip(line) == '\0')
        return g_strdup_printf("region_L%u", site->line);
    GString *name = g_string_new(nullptr);
    for (const char *position = line; *position; position = g_utf8_next_char(position)) {
        gunichar character = g_utf8_get_char(position);
        g_string_append_unichar(name, !is_allowed || is_allowed(character) ? character : '_');
    }
    if (g_regex_match(reserved_names, name->str, G_REGEX_MATCH_DEFAULT, nullptr))
        g_string_append(name, REGION_SUFFIX);
    return g_string_free(name, false);
}

GStrv format_function_names(const GPtrArray *sites, CharacterPredicate is_allowed)
{
    g_autoptr(GRegex) reserved_names =
        g_regex_new(RESERVED_NAME_REGEX, G_REGEX_DEFAULT, G_REGEX_MATCH_DEFAULT, nullptr);
    GStrv names = g_new0(char *, sites->len + 1);
    for (guint id = 0; id < sites->len; id++) {
        const Site *site = sites->pdata[id];
        names[id] = site->is_region ? format_region_name(site, is_allowed, reserved_names)
                                    : g_strdup(site->name);
    }
    return names;
}

char *format_chrome_region_name(const Site *region)
{
    bool is_reserved = g_strv_contains(devtools_event_names, region->name);
    g_autofree char *name = g_strconcat(region->name, is_reserved ? REGION_SUFFIX : "", nullptr);
    return escape_json(name);
}
