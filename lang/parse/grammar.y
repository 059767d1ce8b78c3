/* The grammar of coNCePTuaL 1.5. Actions only build nodes; names are resolved afterwards, in
 * lang/check. The nodes belong to the Ast, so a syntax error leaves nothing to free. Lists are
 * left-recursive, which keeps the stack flat however long they are. */

%require "3.6"
%define api.pure full
%define api.token.prefix {TOKEN_}
%define api.token.raw
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%param {Parser *parser}
%parse-param {Ast *ast}
%expect 0

%code requires {
#include "lang/parse/build.h"

typedef struct Parser Parser;

#define FIRST_KEYWORD TOKEN_A
#define LIST_OF(Type) struct { Type *first, *last; }
}

%code {
#include "lang/language_limits.h"
#include "lang/parse/tokens.h"

#define YYMAXDEPTH (20 * MAX_EXPRESSION_DEPTH)
#define YYLLOC_DEFAULT(span, parts, count)                                                         \
    ((span).end = YYRHSLOC(parts, count).end,                                                      \
     (span).begin = (count) ? YYRHSLOC(parts, 1).begin : (span).end)

#define START(list, node) ((list).first = (list).last = (node))
#define APPEND(list, node) ((list).last->next = (node), (list).last = (list).last->next)

/* Bison calls this only when its stack is full. */
static void yyerror(const Span *span, Parser *, Ast *ast, const char *)
{
    ast_set_error(ast, *span, "nesting exceeds the limit of %d levels", MAX_NESTING);
}
}

%union {
    gint64 number;
    double decimal;
    bool flag;
    Lexeme lexeme;
    BlockingMode blocking_mode;
    VerificationMode verification;
    Aggregate aggregate;
    ExprKind operator;
    const BuiltinFunction *function;
    Expr *expr;
    Ranges *range;
    TaskDescription *tasks;
    MessageSyntax *message;
    Binding *binding;
    OutputItem *item;
    Stmt *stmt;
    Generator *generator;
    Declaration *declaration;
    LIST_OF(Expr) exprs;
    LIST_OF(Ranges) ranges;
    LIST_OF(Binding) bindings;
    LIST_OF(OutputItem) items;
    LIST_OF(Stmt) stmts;
    LIST_OF(Generator) generators;
}

%token END 0 "the end of the pattern"
%token <number> NUMBER "a number"
%token <decimal> DECIMAL "a decimal number"
%token <lexeme> NAME "a name" STRING "a string"
%token <lexeme> NANOSECONDS GATHERS SCATTERS ALLGATHERS ALLTOALLS /* not reserved: see `name` */
%token REDUCE_SCATTERS "REDUCE-SCATTERS" /* three tokens of the scanner: see yylex() */
%token <function> FUNCTION "a function" MESH_FUNCTION "a mesh function"
%token <function> NEIGHBOR_FUNCTION "a neighbor function" FILE_FUNCTION "a file function"
%token PLUS_SIGN "+" MINUS "-" STAR "*" SLASH "/" POWER "**" SHIFT_LEFT "<<" SHIFT_RIGHT ">>"
       AMPERSAND "&" BAR "|" EQUAL "=" UNEQUAL "<>" BELOW "<" AT_MOST "<=" ABOVE ">" AT_LEAST ">="
       WEDGE "/\\" VEE "\\/" OPEN "(" CLOSE ")" OPEN_BRACE "{" CLOSE_BRACE "}" OPEN_BRACKET "["
       CLOSE_BRACKET "]" COMMA "," PERIOD "." ELLIPSIS "..." TORUS_MARK "a torus mark"

/* Pseudo-tokens for the precedence rules at the end of this section. */
%token SHORTEST UNARY

/* Keywords come last: see FIRST_KEYWORD. */
%token A ABSOLUTE AGGREGATES ALIGNED ALL AND ARITHMETIC AS ASSERT ASSIGNED ASYNCHRONOUSLY AWAITS
       BACKEND BE BITS BUFFERS BUT BYTES COMES COMPLETIONS COMPUTES COUNTERS CURRENT DATA DAYS
       DECLARES DEFAULT DEVIATION DIVIDES DOUBLEWORDS EACH EVEN EXECUTES FINAL FOR FROM GEOMETRIC
       GIGABYTE GREATER GROUP HALFWORDS HARMONIC HISTOGRAM HOURS IF IN INTEGERS INTO IS IT ITS
       KILOBYTE LANGUAGE LESS LET LOGS MAXIMUM MEAN MEDIAN MEGABYTE MEMORY MESSAGES MICROSECONDS
       MILLISECONDS MINIMUM MINUTES MISALIGNED MOD MULTICASTS MY NONUNIQUE NOT ODD OF OR OTHER
       OTHERWISE OUTPUTS PAGES PERCENTILE PLUS PROCESSORS QUADWORDS RANDOM REAL RECEIVES REDUCES
       REGION REPETITIONS REQUIRE RESETS RESTORES RESULTS SECONDS SENDS SIZED SLEEPS STANDARD STORES
       STRIDE SUCH SUM SYNCHRONIZATION SYNCHRONIZES SYNCHRONOUSLY TAG TASKS THAN THAT THE THEN TIMES
       TO TOUCHES TOUCHING UNALIGNED UNIQUE UNSUSPECTING USING VALUE VARIANCE VERIFICATION VERSION
       WARMUP WHERE WHILE WHO WITH WITHOUT WORDS XOR

%type <number> data_type size_unit time_unit
%type <lexeme> name non_verb_name short_option
%type <flag> synchronization
%type <blocking_mode> blocking_mode
%type <verification> verification
%type <aggregate> statistic
%type <operator> comparison
%type <expr> expr arithmetic primary condition dimension duration count size bytes
%type <expr> alignment explicit_alignment tag from_buffer into_buffer buffer offset
%type <expr> region repeats stride filter exclusion
%type <exprs> exprs dimensions
%type <range> range candidates
%type <ranges> ranges
%type <generator> generator
%type <generators> generators
%type <tasks> tasks
%type <message> outgoing incoming reception reduction result
%type <message> messages items from_options into_options
%type <binding> binding
%type <bindings> bindings
%type <item> term text aggregate
%type <items> terms columns column aggregates measure
%type <stmt> statement action
%type <stmts> top_level_statements statements
%type <declaration> declarations parameter

/* Shift/reduce conflicts resolve to shift. So an expression consumes a following IF or sign,
 * even in "2 -3 BYTE", and OTHERWISE belongs to the nearest IF. */
%precedence SHORTEST
%precedence IF OTHERWISE

%left "\\/"
%left "/\\"
%left "+" "-" "|" XOR
%left "*" "/" MOD "<<" ">>" "&"
%precedence UNARY
%right "**"

%%

program
    : declarations
    | declarations top_level_statements { ast->program.statements = $2.first; }
    ;

/* The value is the last parameter. */
declarations
    : %empty { $$ = nullptr; }
    | declarations parameter period { $$ = *($1 ? &$1->next : &ast->declarations) = $2; }
    | declarations REQUIRE LANGUAGE VERSION STRING period { check_language_version(ast, $5); }
    | declarations THE BACKEND DECLARES STRING period { check_backend_declaration(ast, $5); }
    ;

parameter
    : name IS STRING AND COMES FROM STRING short_option WITH DEFAULT expr
      { $$ = NODE(Declaration, .name = $1, .description = $3, .long_option = $7,
                  .short_option = $8, .default_value = $11); }
    ;

short_option: %empty { $$ = (Lexeme){}; } | OR STRING { $$ = $2; } ;

/* Words that were added to the language stay valid as names. */
name: non_verb_name | GATHERS | SCATTERS | ALLGATHERS | ALLTOALLS ;
non_verb_name: NAME | NANOSECONDS ;

period: %empty | "." ;

top_level_statements
    : statements period { START($$, STMT(STMT_BLOCK, @1, .body = $1.first)); }
    | top_level_statements statements period { APPEND($$, STMT(STMT_BLOCK, @2, .body = $2.first)); }
    ;

statements
    : statement { START($$, $1); }
    | statements THEN statement { APPEND($$, $3); }
    ;

/* Statements */

statement
    : "{" "}" { $$ = STMT(STMT_BLOCK, @$, .body = nullptr); }
    | "{" statements "}" { $$ = STMT(STMT_BLOCK, @$, .body = $2.first); }
    | FOR expr REPETITIONS statement { $$ = STMT(STMT_FOR_COUNT, @$, .amount = $2, .body = $4); }
    | FOR expr REPETITIONS PLUS expr WARMUP REPETITIONS synchronization statement
      { $$ = STMT(STMT_FOR_COUNT, @$, .amount = $2, .warmup = $5, .synchronize = $8, .body = $9); }
    | FOR duration statement { $$ = STMT(STMT_FOR_TIME, @$, .amount = $2, .body = $3); }
    | FOR duration PLUS expr WARMUP time_unit synchronization statement
      { $$ = STMT(STMT_FOR_TIME, @$, .amount = $2, .warmup = build_duration(ast, $4, $6),
                  .synchronize = $7, .body = $8); }
    | FOR EACH name IN ranges statement
      { $$ = STMT(STMT_FOR_EACH, @$, .ranges = $5.first, .body = $6);
        STMT_INTERNAL($$)->name = $3; }
    | REGION STRING statement { $$ = build_region(ast, @$, $2, $3); }
    | LET bindings WHILE statement { $$ = STMT(STMT_LET, @$, .bindings = $2.first, .body = $4); }
    | IF condition THEN statement %prec SHORTEST
      { $$ = STMT(STMT_IF, @$, .condition = $2, .body = $4); }
    | IF condition THEN statement OTHERWISE statement
      { $$ = STMT(STMT_IF, @$, .condition = $2, .body = $4, .else_body = $6); }
    | ASSERT THAT STRING WITH condition
      { $$ = STMT(STMT_ASSERT, @$, .text = $3.text, .condition = $5); }
    | tasks action { $$ = set_span_and_subject(ast, @$, $2, $1); }
    | tasks BACKEND EXECUTES terms
      { $$ = set_span_and_subject(ast, @$, ACTION(.kind = STMT_BACKEND, .items = $4.first), $1);
        $$ = translate_backend_statement(ast, $$); }
    ;

synchronization: %empty { $$ = false; } | AND A SYNCHRONIZATION { $$ = true; } ;

action
    : blocking_mode SENDS outgoing TO tasks { $$ = build_transfer(ast, STMT_SEND, $1, $3, $5); }
    | blocking_mode SENDS outgoing TO UNSUSPECTING tasks
      { $$ = build_transfer(ast, STMT_SEND, $1, $3, $6); $$->unsuspecting = true; }
    | blocking_mode SENDS outgoing TO tasks WHO RECEIVES IT blocking_mode reception
      { $$ = set_reception(ast, @8, build_transfer(ast, STMT_SEND, $1, $3, $5), $9, $10); }
    | blocking_mode RECEIVES incoming FROM tasks
      { $$ = build_transfer(ast, STMT_RECEIVE, $1, $3, $5); }
    | blocking_mode MULTICASTS outgoing TO tasks
      { $$ = build_transfer(ast, STMT_MULTICAST, $1, $3, $5); }
    | blocking_mode REDUCES reduction { $$ = build_reduce(ast, $1, $3, nullptr, nullptr); }
    | blocking_mode REDUCES reduction TO reduction { $$ = build_reduce(ast, $1, $3, nullptr, $5); }
    | blocking_mode REDUCES reduction TO tasks { $$ = build_reduce(ast, $1, $3, $5, nullptr); }
    | blocking_mode REDUCES reduction TO tasks WHO RECEIVES THE RESULTS result
      { $$ = build_reduce(ast, $1, $3, $5, $10); }
    | blocking_mode REDUCE_SCATTERS reduction
      { $$ = build_reduce(ast, $1, $3, nullptr, nullptr); $$->kind = STMT_REDUCE_SCATTER; }
    | blocking_mode GATHERS outgoing TO tasks { $$ = build_transfer(ast, STMT_GATHER, $1, $3, $5); }
    | blocking_mode SCATTERS outgoing TO tasks
      { $$ = build_transfer(ast, STMT_SCATTER, $1, $3, $5); }
    | blocking_mode ALLGATHERS outgoing
      { $$ = build_transfer(ast, STMT_ALLGATHER, $1, $3, nullptr); }
    | blocking_mode ALLTOALLS outgoing { $$ = build_transfer(ast, STMT_ALLTOALL, $1, $3, nullptr); }
    | blocking_mode ALLTOALLS outgoing TO tasks
      { $$ = build_transfer(ast, STMT_ALLTOALL, $1, $3, $5); }
    | AWAITS COMPLETIONS { $$ = ACTION(.kind = STMT_AWAIT); }
    | blocking_mode SYNCHRONIZES { $$ = build_synchronize(ast, $1); }
    | COMPUTES FOR duration { $$ = ACTION(.kind = STMT_COMPUTE, .amount = $3); }
    | SLEEPS FOR duration { $$ = ACTION(.kind = STMT_SLEEP, .amount = $3); }
    | TOUCHES region { $$ = build_touch(ast, STMT_TOUCH, $2); }
    | TOUCHES expr data_type OF region { $$ = build_touch(ast, STMT_TOUCH, join_exprs($2, $5)); }
    | TOUCHES MESSAGES BUFFERS expr { $$ = build_touch(ast, STMT_TOUCH_BUFFER, $4); }
    | TOUCHES ALL MESSAGES BUFFERS { $$ = ACTION(.kind = STMT_TOUCH_BUFFER); }
    | TOUCHES THE CURRENT MESSAGES BUFFERS { $$ = ACTION(.kind = STMT_TOUCH_BUFFER); }
    | OUTPUTS terms { $$ = ACTION(.kind = STMT_OUTPUT, .items = $2.first); }
    | LOGS columns { $$ = ACTION(.kind = STMT_LOG, .items = $2.first); }
    | COMPUTES AGGREGATES { $$ = ACTION(.kind = STMT_AGGREGATE); }
    | RESETS ITS COUNTERS { $$ = ACTION(.kind = STMT_RESET); }
    | STORES ITS COUNTERS { $$ = ACTION(.kind = STMT_STORE); }
    | RESTORES ITS COUNTERS { $$ = ACTION(.kind = STMT_RESTORE); }
    | IS ASSIGNED TO PROCESSORS expr { $$ = ACTION(.kind = STMT_ASSIGN, .amount = $5); }
    | IS ASSIGNED TO A RANDOM PROCESSORS { $$ = ACTION(.kind = STMT_ASSIGN); }
    ;

blocking_mode
    : %empty { $$ = BLOCKING_MODE_UNSPECIFIED; }
    | SYNCHRONOUSLY { $$ = BLOCKING_MODE_SYNCHRONOUS; }
    | ASYNCHRONOUSLY { $$ = BLOCKING_MODE_ASYNCHRONOUS; }
    ;

region
    : A MEMORY REGION repeats stride { $$ = join_exprs($4, $5); }
    | A size MEMORY REGION repeats stride { $$ = join_exprs($2, join_exprs($5, $6)); }
    ;

repeats: %empty { $$ = nullptr; } | expr TIMES ;

stride
    : %empty { $$ = nullptr; }
    | WITH RANDOM STRIDE { $$ = nullptr; }
    | WITH STRIDE expr data_type { $$ = $3; }
    ;

bindings: binding { START($$, $1); } | bindings AND binding { APPEND($$, $3); } ;

binding
    : name BE expr { $$ = NODE(Binding, .name = $1, .value = $3); }
    | name BE tasks { $$ = NODE(Binding, .name = $1, .tasks = $3); }
    | name BE A RANDOM TASKS { $$ = NODE(Binding, .name = $1); }
    | name BE A RANDOM TASKS OTHER THAN expr { $$ = NODE(Binding, .name = $1, .excluded = $8); }
    | name BE A RANDOM TASKS LESS THAN expr exclusion
      { $$ = NODE(Binding, .name = $1, .max = $8, .has_exclusive_bounds = true, .excluded = $9); }
    | name BE A RANDOM TASKS GREATER THAN expr exclusion
      { $$ = NODE(Binding, .name = $1, .min = $8, .has_exclusive_bounds = true, .excluded = $9); }
    | name BE A RANDOM TASKS IN "[" expr "," expr "]" exclusion
      { $$ = NODE(Binding, .name = $1, .min = $8, .max = $10, .excluded = $12); }
    ;

exclusion: %empty { $$ = nullptr; } | BUT NOT expr { $$ = $3; } ;

tasks
    : ALL TASKS { $$ = NODE(TaskDescription, .kind = TASKS_ALL, .span = @$); }
    | ALL TASKS non_verb_name /* yylex() decides whether GATHER is a name here */
      { $$ = NODE(TaskDescription, .kind = TASKS_ALL, .span = @$, .name = $3.text); }
    | ALL OTHER TASKS { $$ = NODE(TaskDescription, .kind = TASKS_ALL_OTHER, .span = @$); }
    | TASKS expr { $$ = NODE(TaskDescription, .kind = TASKS_ONE, .span = @$, .expr = $2); }
    | TASKS name SUCH THAT condition
      { $$ = NODE(TaskDescription, .kind = TASKS_SUCH_THAT, .span = @$, .name = $2.text,
                  .expr = $5); }
    | TASKS ranges
      { $$ = NODE(TaskDescription, .kind = TASKS_RANGES, .span = @$, .ranges = $2.first); }
    | TASKS GROUP name
      { $$ = NODE(TaskDescription, .kind = TASKS_GROUP, .span = @$, .name = $3.text); }
    ;

/* Message specifications. A size and an alignment start alike, as `bytes` or a `data_type`, and
 * the next token distinguishes them. */

outgoing: messages from_options { $$ = set_message_options(@$, $1, $2); } ;
incoming: messages into_options { $$ = set_message_options(@$, $1, $2); } ;
reduction: items from_options { $$ = set_message_options(@$, $1, $2); } ;
result: into_options | AS items into_options { $$ = set_message_options(@$, $2, $3); } ;

reception
    : into_options
    | AS article uniqueness alignment MESSAGES into_options
      { $$ = $6; $$->span = @$; $$->alignment = $4; }
    ;

messages
    : count uniqueness alignment MESSAGES
      { $$ = NODE(MessageSyntax, .count = $1, .alignment = $3); }
    | count uniqueness size alignment MESSAGES
      { $$ = NODE(MessageSyntax, .count = $1, .bytes = $3, .alignment = $4); }
    ;

items
    : count uniqueness data_type { $$ = build_items(ast, $1, nullptr, @3, $3); }
    | count uniqueness explicit_alignment data_type { $$ = build_items(ast, $1, $3, @4, $4); }
    ;

from_options: verification tag from_buffer { $$ = build_options(ast, @$, $1, $2, $3); } ;
into_options: verification tag into_buffer { $$ = build_options(ast, @$, $1, $2, $3); } ;

article: %empty | A ;
uniqueness: %empty | UNIQUE | NONUNIQUE ;
count: expr | A { $$ = build_number(ast, @1, 1); } ;
size: bytes | data_type SIZED { $$ = build_bytes(ast, @$, build_number(ast, @$, 1), $1); } ;
bytes: expr size_unit { $$ = build_bytes(ast, @$, $1, $2); } ;
alignment: %empty { $$ = nullptr; } | explicit_alignment ;
aligned: ALIGNED | MISALIGNED ;

explicit_alignment
    : UNALIGNED { $$ = nullptr; }
    | data_type aligned { $$ = nullptr; }
    | bytes aligned
    ;

verification
    : %empty { $$ = VERIFICATION_UNSPECIFIED; }
    | WITH VERIFICATION { $$ = VERIFICATION_ON; }
    | WITH DATA TOUCHING { $$ = VERIFICATION_OFF; }
    | WITHOUT VERIFICATION { $$ = VERIFICATION_OFF; }
    | WITHOUT DATA TOUCHING { $$ = VERIFICATION_OFF; }
    ;

tag
    : %empty { $$ = nullptr; }
    | USING TAG expr { $$ = $3; }
    | USING TAG STRING { $$ = build_string_tag(ast, $3); }
    ;

from_buffer: %empty { $$ = nullptr; } | FROM offset buffer { $$ = join_exprs($2, $3); } ;
into_buffer: %empty { $$ = nullptr; } | INTO offset buffer { $$ = join_exprs($2, $3); } ;
offset: %empty { $$ = nullptr; } | bytes INTO ;
buffer: THE DEFAULT BUFFERS { $$ = nullptr; } | BUFFERS expr { $$ = $2; } ;

data_type
    : BYTES { $$ = 1; }
    | HALFWORDS { $$ = 2; }
    | WORDS { $$ = 4; }
    | INTEGERS { $$ = UNIT_INTEGER; }
    | DOUBLEWORDS { $$ = 8; }
    | QUADWORDS { $$ = 16; }
    | PAGES { $$ = 4096; }
    ;

size_unit
    : data_type
    | BITS { $$ = UNIT_BIT; }
    | KILOBYTE { $$ = 1 << 10; }
    | MEGABYTE { $$ = 1 << 20; }
    | GIGABYTE { $$ = 1 << 30; }
    ;

duration: expr time_unit { $$ = build_duration(ast, $1, $2); } ;

time_unit
    : NANOSECONDS { $$ = TIME_NS; }
    | MICROSECONDS { $$ = TIME_US; }
    | MILLISECONDS { $$ = TIME_MS; }
    | SECONDS { $$ = TIME_S; }
    | MINUTES { $$ = G_TIME_SPAN_MINUTE * TIME_US; }
    | HOURS { $$ = G_TIME_SPAN_HOUR * TIME_US; }
    | DAYS { $$ = G_TIME_SPAN_DAY * TIME_US; }
    ;

/* OUTPUTS and LOGS */

terms: term { START($$, $1); } | terms AND term { APPEND($$, $3); } ;
term: text | expr { $$ = NODE(OutputItem, .span = @$, .value = $1); } ;

text
    : STRING { $$ = NODE(OutputItem, .span = @$, .text = $1.text); }
    | THE VALUE OF STRING { $$ = NODE(OutputItem, .span = @$, .text = $4.text, .is_key = true); }
    ;

columns: column | columns AND column { $$.last->next = $3.first; $$.last = $3.last; } ;
column: measure AS text { set_heading(@$, $1.first, $3); } ;

measure
    : expr { START($$, NODE(OutputItem, .value = $1)); }
    | EACH expr { START($$, NODE(OutputItem, .value = $2)); }
    | THE expr { START($$, NODE(OutputItem, .value = $2, .aggregate = AGGREGATE_ONLY)); }
    | A HISTOGRAM of expr
      { START($$, NODE(OutputItem, .value = $4, .aggregate = AGGREGATE_HISTOGRAM)); }
    | THE aggregates expr { $$ = $2; $$.first->value = $3; }
    | THE aggregates of expr { $$ = $2; $$.first->value = $4; }
    ;

of: OF | OF THE ;

aggregates
    : aggregate { START($$, $1); }
    | aggregates AND aggregate { APPEND($$, $3); }
    | aggregates AND THE aggregate { APPEND($$, $4); }
    ;

aggregate
    : statistic { $$ = NODE(OutputItem, .aggregate = $1); }
    | expr PERCENTILE
      { $$ = NODE(OutputItem, .aggregate = AGGREGATE_PERCENTILE, .percentile = $1); }
    ;

statistic
    : MEAN { $$ = AGGREGATE_MEAN; }
    | ARITHMETIC MEAN { $$ = AGGREGATE_MEAN; }
    | HARMONIC MEAN { $$ = AGGREGATE_HARMONIC_MEAN; }
    | GEOMETRIC MEAN { $$ = AGGREGATE_GEOMETRIC_MEAN; }
    | MEDIAN { $$ = AGGREGATE_MEDIAN; }
    | MEDIAN ABSOLUTE DEVIATION { $$ = AGGREGATE_MEDIAN_DEVIATION; }
    | STANDARD DEVIATION { $$ = AGGREGATE_STANDARD_DEVIATION; }
    | VARIANCE { $$ = AGGREGATE_VARIANCE; }
    | SUM { $$ = AGGREGATE_SUM; }
    | MINIMUM { $$ = AGGREGATE_MINIMUM; }
    | MAXIMUM { $$ = AGGREGATE_MAXIMUM; }
    | FINAL { $$ = AGGREGATE_FINAL; }
    ;

/* Ranges */

ranges: range { START($$, $1); } | ranges "," range { APPEND($$, $3); } ;

range
    : "{" exprs "}" { $$ = RANGE(RANGE_LIST, @$, .terms = $2.first); }
    | "{" exprs "," "..." "," expr "}"
      { $$ = RANGE(RANGE_PROGRESSION, @$, .terms = $2.first, .bound = $6); }
    | "{" expr generators filter "}"
      { $$ = RANGE(RANGE_COMPREHENSION, @$, .terms = $2, .generators = $3.first, .filter = $4); }
    ;

generators: generator { START($$, $1); } | generators generator { APPEND($$, $2); } ;
generator: FOR EACH name IN ranges { $$ = NODE(Generator, .name = $3, .ranges = $5.first); } ;
filter: %empty { $$ = nullptr; } | WHERE condition { $$ = $2; } ;

/* Expressions */

condition
    : condition "\\/" condition { $$ = build_binary(ast, @$, EXPR_OR, $1, $3); }
    | condition "/\\" condition { $$ = build_binary(ast, @$, EXPR_AND, $1, $3); }
    | "(" condition ")" { $$ = $2; }
    | expr comparison expr { $$ = build_binary(ast, @$, $2, $1, $3); }
    | expr IS EVEN { $$ = build_even(ast, @$, $1); }
    | expr IS ODD { $$ = build_negation(ast, build_even(ast, @$, $1)); }
    | expr IS IN candidates { $$ = build_membership(ast, @$, $1, $4); }
    | expr IS NOT IN candidates { $$ = build_negation(ast, build_membership(ast, @$, $1, $5)); }
    ;

comparison
    : "=" { $$ = EXPR_EQUAL; }
    | "<>" { $$ = EXPR_UNEQUAL; }
    | "<" { $$ = EXPR_LESS; }
    | "<=" { $$ = EXPR_LESS_OR_EQUAL; }
    | ">" { $$ = EXPR_GREATER; }
    | ">=" { $$ = EXPR_GREATER_OR_EQUAL; }
    | DIVIDES { $$ = EXPR_DIVIDES; }
    ;

candidates
    : ranges { $$ = $1.first; }
    | "[" expr "," expr "]" { $$ = RANGE(RANGE_INTERVAL, @$, .terms = $2, .bound = $4); }
    ;

exprs: expr { START($$, $1); } | exprs "," expr { APPEND($$, $3); } ;

expr
    : arithmetic %prec SHORTEST
    | arithmetic IF condition OTHERWISE expr
      { $$ = build_expr(ast, @$, EXPR_CHOICE, join_exprs($3, join_exprs($1, $5))); }
    ;

arithmetic
    : primary
    | arithmetic "+" arithmetic { $$ = build_binary(ast, @$, EXPR_ADD, $1, $3); }
    | arithmetic "-" arithmetic { $$ = build_binary(ast, @$, EXPR_SUBTRACT, $1, $3); }
    | arithmetic "|" arithmetic { $$ = build_binary(ast, @$, EXPR_BIT_OR, $1, $3); }
    | arithmetic XOR arithmetic { $$ = build_binary(ast, @$, EXPR_BIT_XOR, $1, $3); }
    | arithmetic "*" arithmetic { $$ = build_binary(ast, @$, EXPR_MULTIPLY, $1, $3); }
    | arithmetic "/" arithmetic { $$ = build_binary(ast, @$, EXPR_DIVIDE, $1, $3); }
    | arithmetic MOD arithmetic { $$ = build_binary(ast, @$, EXPR_MODULO, $1, $3); }
    | arithmetic "<<" arithmetic { $$ = build_binary(ast, @$, EXPR_SHIFT_LEFT, $1, $3); }
    | arithmetic ">>" arithmetic { $$ = build_binary(ast, @$, EXPR_SHIFT_RIGHT, $1, $3); }
    | arithmetic "&" arithmetic { $$ = build_binary(ast, @$, EXPR_BIT_AND, $1, $3); }
    | arithmetic "**" arithmetic { $$ = build_binary(ast, @$, EXPR_POWER, $1, $3); }
    | "+" arithmetic %prec UNARY { $$ = $2; }
    | "-" arithmetic %prec UNARY { $$ = build_negative(ast, @$, $2); }
    | NOT arithmetic %prec UNARY
      { $$ = build_binary(ast, @$, EXPR_BIT_XOR, build_number(ast, @1, -1), $2); }
    ;

primary
    : NUMBER { $$ = build_number(ast, @1, $1); }
    | DECIMAL { $$ = build_expr(ast, @1, EXPR_DECIMAL, nullptr); $$->decimal = $1; }
    | name { $$ = build_expr(ast, @1, EXPR_VARIABLE, nullptr); $$->name = $1.text; }
    | MY TASKS { $$ = build_expr(ast, @$, EXPR_MY_TASK, nullptr); }
    | "(" expr ")" { $$ = $2; }
    | REAL "(" expr ")" { $$ = build_expr(ast, @$, EXPR_REAL, $3); }
    | FUNCTION "(" exprs ")" { $$ = build_call(ast, @$, $1, $3.first); }
    | BITS "(" exprs ")" { $$ = build_call(ast, @$, function_find("bits"), $3.first); }
    | MESH_FUNCTION "(" "(" dimensions ")" "," expr "," expr ")"
      { $$ = build_mesh_call(ast, @$, $1, $4.first, $7, $9); }
    | NEIGHBOR_FUNCTION "(" "(" dimensions ")" "," expr "," "(" exprs ")" ")"
      { $$ = build_mesh_call(ast, @$, $1, $4.first, $7, $10.first); }
    | FILE_FUNCTION "(" STRING ")"
      { $$ = build_file_call(ast, @$, $1, $3.text, nullptr, nullptr, nullptr); }
    | FILE_FUNCTION "(" STRING "," exprs ")"
      { $$ = build_file_call(ast, @$, $1, $3.text, $5.first, nullptr, nullptr); }
    | FILE_FUNCTION "(" STRING "," exprs "," STRING ")"
      { $$ = build_file_call(ast, @$, $1, $3.text, $5.first, $7.text, nullptr); }
    | FILE_FUNCTION "(" STRING "," exprs "," STRING "," STRING ")"
      { $$ = build_file_call(ast, @$, $1, $3.text, $5.first, $7.text, $9.text); }
    ;

/* Each dimension is two nodes: its length, then whether it wraps around. */
dimensions
    : dimension { $$.first = $1; $$.last = $1->next; }
    | dimensions "," dimension { $$.last->next = $3; $$.last = $3->next; }
    ;

dimension
    : expr { $$ = join_exprs($1, build_number(ast, @1, false)); }
    | expr TORUS_MARK { $$ = join_exprs($1, build_number(ast, @2, true)); }
    ;

%%

static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser, Ast *)
{
    /* With api.token.raw, a token's number is also its symbol's. */
    GrammarTerminal terminals[YYNTOKENS];
    for (int kind = 0; kind < YYNTOKENS; kind++)
        terminals[kind] = (GrammarTerminal){(yytoken_kind_t)kind, yysymbol_name(kind), false};
    yysymbol_kind_t expected[YYNTOKENS];
    for (int i = yypcontext_expected_tokens(context, expected, YYNTOKENS); i-- > 0;)
        terminals[expected[i]].expected = true;
    report_syntax_error(parser, terminals, YYNTOKENS);
    return 0;
}
