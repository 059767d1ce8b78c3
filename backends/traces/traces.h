/* The writers of trace formats. */
#pragma once

#include "backends/common/writer.h"

bool callgrind_write(const WriterContext *context, GError **error);
bool chrome_write(const WriterContext *context, GError **error);
bool cms_write(const WriterContext *context, GError **error);
bool kineto_write(const WriterContext *context, GError **error);
bool otf2_backend_write(const WriterContext *context, GError **error);
bool ranklog_write(const WriterContext *context, GError **error);
bool xray_write(const WriterContext *context, GError **error);
