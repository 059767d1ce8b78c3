/* An HTML document without its data, with its styles and script inline. */
#pragma once

#include <glib.h>

/* The text on either side of the JSON. */
typedef struct {
    char *before_data, *after_data;
    char *script_digest; /* for a Content-Security-Policy */
} PageTemplate;

/* The page of a single run. */
PageTemplate page_template_build(void);
/* Replaces @STYLES@, @SCRIPT@ and @DIGEST@ in `document`, and splits it at @DATA@. `scripts` is the
 * concatenation of JavaScript modules. */
PageTemplate page_template_assemble(const char *document, const char *style_sheets,
                                    const char *scripts);
void page_template_clear(PageTemplate *page);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PageTemplate, page_template_clear)
