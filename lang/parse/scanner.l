/* The tokens of coNCePTuaL. Singular and plural forms of a keyword are one token. */

%option reentrant case-insensitive 8bit never-interactive nodefault warn
%option noyywrap noinput nounput noyyalloc noyyrealloc noyyfree
%option extra-type="Parser *"

%top{
#include "lang/parse/literals.h"
#include "lang/parse/tokens.h"

#define YY_DECL yytoken_kind_t scanner_next(Token *token, void *yyscanner)
#define YY_FATAL_ERROR(message) g_error("%s", message)
#define YY_USER_ACTION                                                                             \
    token->span.begin = (guint32)(yytext - yyextra->text);                                         \
    token->span.end = token->span.begin + (guint32)yyleng;
#define yyterminate() return TOKEN_END
/* For a keyword that is also a valid name, and so has the value of one. */
#define RETURN_UNRESERVED(kind) return scanner_classify_identifier(yyextra, token, yytext), (kind)
}

DIGITS   [0-9]+
INTEGER  {DIGITS}([kmgt]|e{DIGITS})?(st|nd|rd|th)?
DECIMAL  [0-9]*"."{DIGITS}([kmgt]|e[-+]?{DIGITS})?|{DIGITS}e[-+]{DIGITS}
IN_QUOTE ([^"\\]|\\(.|\n))*

%%

[ \t\n\r\f\v]+   ;
"#".*            ;

an?              return TOKEN_A;
absolute         return TOKEN_ABSOLUTE;
aggregates       return TOKEN_AGGREGATES;
aligned          return TOKEN_ALIGNED;
all              return TOKEN_ALL;
and              return TOKEN_AND;
arithmetic       return TOKEN_ARITHMETIC;
as               return TOKEN_AS;
assert           return TOKEN_ASSERT;
assigned         return TOKEN_ASSIGNED;
asynchronously   return TOKEN_ASYNCHRONOUSLY;
awaits?          return TOKEN_AWAITS;
backend          return TOKEN_BACKEND;
be               return TOKEN_BE;
bits?            return TOKEN_BITS;
buffers?         return TOKEN_BUFFERS;
but              return TOKEN_BUT;
bytes?           return TOKEN_BYTES;
comes            return TOKEN_COMES;
completions?     return TOKEN_COMPLETIONS;
computes?        return TOKEN_COMPUTES;
counters         return TOKEN_COUNTERS;
current          return TOKEN_CURRENT;
data             return TOKEN_DATA;
days?            return TOKEN_DAYS;
declares         return TOKEN_DECLARES;
default          return TOKEN_DEFAULT;
deviation        return TOKEN_DEVIATION;
divides          return TOKEN_DIVIDES;
doublewords?     return TOKEN_DOUBLEWORDS;
each             return TOKEN_EACH;
even             return TOKEN_EVEN;
executes?        return TOKEN_EXECUTES;
final            return TOKEN_FINAL;
for              return TOKEN_FOR;
from             return TOKEN_FROM;
geometric        return TOKEN_GEOMETRIC;
gigabyte         return TOKEN_GIGABYTE;
greater          return TOKEN_GREATER;
group            return TOKEN_GROUP;
halfwords?       return TOKEN_HALFWORDS;
harmonic         return TOKEN_HARMONIC;
histogram        return TOKEN_HISTOGRAM;
hours?           return TOKEN_HOURS;
if               return TOKEN_IF;
in               return TOKEN_IN;
integers?        return TOKEN_INTEGERS;
into             return TOKEN_INTO;
is|are           return TOKEN_IS;
it|them          return TOKEN_IT;
its|their        return TOKEN_ITS;
kilobyte         return TOKEN_KILOBYTE;
language         return TOKEN_LANGUAGE;
less             return TOKEN_LESS;
let              return TOKEN_LET;
logs?            return TOKEN_LOGS;
maximum          return TOKEN_MAXIMUM;
mean             return TOKEN_MEAN;
median           return TOKEN_MEDIAN;
megabyte         return TOKEN_MEGABYTE;
memory           return TOKEN_MEMORY;
messages?        return TOKEN_MESSAGES;
microseconds?    return TOKEN_MICROSECONDS;
milliseconds?    return TOKEN_MILLISECONDS;
minimum          return TOKEN_MINIMUM;
minutes?         return TOKEN_MINUTES;
misaligned       return TOKEN_MISALIGNED;
mod              return TOKEN_MOD;
multicasts?      return TOKEN_MULTICASTS;
my               return TOKEN_MY;
nonunique        return TOKEN_NONUNIQUE;
not              return TOKEN_NOT;
odd              return TOKEN_ODD;
of               return TOKEN_OF;
or               return TOKEN_OR;
other            return TOKEN_OTHER;
otherwise        return TOKEN_OTHERWISE;
outputs?         return TOKEN_OUTPUTS;
pages?           return TOKEN_PAGES;
percentile       return TOKEN_PERCENTILE;
plus             return TOKEN_PLUS;
processors?      return TOKEN_PROCESSORS;
quadwords?       return TOKEN_QUADWORDS;
random           return TOKEN_RANDOM;
real             return TOKEN_REAL;
receives?        return TOKEN_RECEIVES;
reduces?         return TOKEN_REDUCES;
region           return TOKEN_REGION;
repetitions?     return TOKEN_REPETITIONS;
require          return TOKEN_REQUIRE;
resets?          return TOKEN_RESETS;
restores?        return TOKEN_RESTORES;
results?         return TOKEN_RESULTS;
seconds?         return TOKEN_SECONDS;
sends?           return TOKEN_SENDS;
sized            return TOKEN_SIZED;
sleeps?          return TOKEN_SLEEPS;
standard         return TOKEN_STANDARD;
stores?          return TOKEN_STORES;
stride           return TOKEN_STRIDE;
such             return TOKEN_SUCH;
sum              return TOKEN_SUM;
synchronization  return TOKEN_SYNCHRONIZATION;
synchronizes?    return TOKEN_SYNCHRONIZES;
synchronously    return TOKEN_SYNCHRONOUSLY;
tag              return TOKEN_TAG;
tasks?           return TOKEN_TASKS;
than             return TOKEN_THAN;
that             return TOKEN_THAT;
the              return TOKEN_THE;
then             return TOKEN_THEN;
times?           return TOKEN_TIMES;
to               return TOKEN_TO;
touch(es)?       return TOKEN_TOUCHES;
touching         return TOKEN_TOUCHING;
unaligned        return TOKEN_UNALIGNED;
unique           return TOKEN_UNIQUE;
unsuspecting     return TOKEN_UNSUSPECTING;
using            return TOKEN_USING;
value            return TOKEN_VALUE;
variance         return TOKEN_VARIANCE;
verification     return TOKEN_VERIFICATION;
version          return TOKEN_VERSION;
warmup           return TOKEN_WARMUP;
where            return TOKEN_WHERE;
while            return TOKEN_WHILE;
who              return TOKEN_WHO;
with             return TOKEN_WITH;
without          return TOKEN_WITHOUT;
words?           return TOKEN_WORDS;
xor              return TOKEN_XOR;

nanoseconds?     RETURN_UNRESERVED(TOKEN_NANOSECONDS);
gathers?         RETURN_UNRESERVED(TOKEN_GATHERS);
scatters?        RETURN_UNRESERVED(TOKEN_SCATTERS);
allgathers?      RETURN_UNRESERVED(TOKEN_ALLGATHERS);
alltoalls?       RETURN_UNRESERVED(TOKEN_ALLTOALLS);

[a-z][a-z0-9_]*  return scanner_classify_identifier(yyextra, token, yytext);

"+"              return TOKEN_PLUS_SIGN;
"-"              return TOKEN_MINUS;
"*"              return TOKEN_STAR;
"/"              return TOKEN_SLASH;
"**"             return TOKEN_POWER;
"<<"             return TOKEN_SHIFT_LEFT;
">>"             return TOKEN_SHIFT_RIGHT;
"&"              return TOKEN_AMPERSAND;
"|"              return TOKEN_BAR;
"="              return TOKEN_EQUAL;
"<>"             return TOKEN_UNEQUAL;
"<"              return TOKEN_BELOW;
"<="             return TOKEN_AT_MOST;
">"              return TOKEN_ABOVE;
">="             return TOKEN_AT_LEAST;
"/\\"            return TOKEN_WEDGE;
"\\/"            return TOKEN_VEE;
"("              return TOKEN_OPEN;
")"              return TOKEN_CLOSE;
"{"              return TOKEN_OPEN_BRACE;
"}"              return TOKEN_CLOSE_BRACE;
"["              return TOKEN_OPEN_BRACKET;
"]"              return TOKEN_CLOSE_BRACKET;
","              return TOKEN_COMMA;
"."              return TOKEN_PERIOD;
"..."            return TOKEN_ELLIPSIS;

{INTEGER} {
    if (literal_parse_integer(yytext, (gsize)yyleng, &token->value.number) == INTEGER_VALID)
        return TOKEN_NUMBER;
    ast_set_error(yyextra->ast, token->span, "this number does not fit in a 64-bit integer");
    return TOKEN_YYerror;
}

{DECIMAL} {
    token->value.decimal = literal_parse_decimal(yytext);
    return TOKEN_DECIMAL;
}

\"{IN_QUOTE}\" {
    token->value.lexeme = (Lexeme){literal_parse_string(yyextra->ast, token->span), token->span};
    return TOKEN_STRING;
}

\"{IN_QUOTE} { report_unclosed_string(yyextra->ast, token->span); return TOKEN_YYerror; }
. { report_invalid_character(yyextra->ast, token->span.begin); return TOKEN_YYerror; }

 /* One token, so that 0..3 is not scanned as 0, a period and .3. */
".."" "*{DIGITS} {
    ast_set_error(yyextra->ast, token->span,
                  "'..' is not part of the language; a range is written {0, ..., 3}");
    return TOKEN_YYerror;
}

 /* A group with a leading zero, as in 1,000, is a digit separator even inside a list. */
[1-9][0-9]{0,2}(",0"[0-9]{2})+ {
    report_digit_groups(yyextra->ast, token->span);
    return TOKEN_YYerror;
}

%%

void *yyalloc(yy_size_t size, yyscan_t)
{
    return g_malloc(size);
}

void *yyrealloc(void *memory, yy_size_t size, yyscan_t)
{
    return g_realloc(memory, size);
}

void yyfree(void *memory, yyscan_t)
{
    g_free(memory);
}

void scanner_open(Parser *parser)
{
    /* Flex requires two final NULs, and rescans a token from its start at each NUL inside it. */
    const Source *source = parser->ast->program.source;
    parser->text = memcpy(g_malloc0(source->length + 2), source->text, source->length);
    const char *end = parser->text + source->length;
    for (char *at = parser->text; (at = strchr(at, '\0')) < end;)
        *at = '\1';
    yylex_init_extra(parser, &parser->scanner);
    yy_scan_buffer(parser->text, source->length + 2, parser->scanner);
}

void scanner_close(Parser *parser)
{
    yylex_destroy(parser->scanner);
    g_free(parser->text);
}
