/* Keep the name __TIME__ in this comment: see backends/visualization/page_template.c. */
#include "backends/visualization/sweep_page/sweep_page.h"

/* clang-format off */
static const unsigned char html[] = {
#embed "sweep.html" suffix(,)
    '\0'};

static const unsigned char styles[] = {
#embed "../page/theme.css" suffix(,)
#embed "../page/layout.css" suffix(,)
#embed "../page/charts.css" suffix(,)
#embed "sweep.css" suffix(,)
    '\0'};

/* Each module must follow those that it imports. */
static const unsigned char modules[] = {
#embed "../page/data.js" suffix(,)
#embed "../page/dom.js" suffix(,)
#embed "../page/format.js" suffix(,)
#embed "../page/state.js" suffix(,)
#embed "../page/theme.js" suffix(,)
#embed "../page/tooltip.js" suffix(,)
#embed "../page/breakdown.js" suffix(,)
#embed "sweep_data.js" suffix(,)
#embed "sweep_chart.js" suffix(,)
#embed "sliders.js" suffix(,)
#embed "comparison.js" suffix(,)
#embed "run_frame.js" suffix(,)
#embed "sweep_main.js" suffix(,)
    '\0'};
/* clang-format on */

PageTemplate sweep_page_build_template(const PageTemplate *run_page)
{
    /* A frame with `srcdoc` inherits the Content-Security-Policy, which must allow its script. */
    g_autoptr(GString) document = g_string_new((const char *)html);
    g_string_replace(document, "@RUN_DIGEST@", run_page->script_digest, 1);
    return page_template_assemble(document->str, (const char *)styles, (const char *)modules);
}
