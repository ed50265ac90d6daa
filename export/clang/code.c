/* The statement list of the function being lowered, and the places of its statements. */
#include "exporter.h"
#include "project/exporters/clang_protocol.h"

#include <stdio.h>
#include <unistd.h>

/* Far less than the stack that main.c provides can hold. */
enum { DEEPEST_NESTING = 10000 };

uint32_t string_export(struct exporter *ex, CXString string)
{
    uint32_t id = tables_string(&ex->out, clang_getCString(string));
    clang_disposeString(string);
    return id;
}

uint32_t location_export(struct exporter *ex, CXCursor cursor)
{
    CXSourceLocation source = clang_getCursorLocation(cursor);
    CXString file;
    unsigned line;
    unsigned column;
    clang_getPresumedLocation(source, &file, &line, &column);
    struct gim_location location = {.file = string_export(ex, file),
                                    .line = line,
                                    .debug_line = line,
                                    .column = (uint16_t)MIN(column, UINT16_MAX),
                                    .flags = clang_Location_isInSystemHeader(source) ? LOCATION_SYSTEM : 0};
    if (line == 0)
        return 0;
    struct gim_location last = vec_last(&ex->out.locations);
    if (last.file != location.file || last.line != location.line || last.column != location.column)
        vec_push(&ex->out.locations, location);
    return ex->out.locations.count - 1;
}

void nesting_enter(struct exporter *ex, CXCursor cursor)
{
    if (++ex->nesting <= DEEPEST_NESTING)
        return;
    uint32_t id = location_export(ex, cursor);
    struct gim_location location = ex->out.locations.items[id];
    fprintf(stderr, "%s:%u:%u: error: nested more than %d deep; split it into smaller parts\n",
            ex->out.strings.items + location.file, location.line, location.column, DEEPEST_NESTING);
    _exit(CLANG_EXIT_TOO_DEEP);
}

void nesting_leave(struct exporter *ex)
{
    ex->nesting--;
}

void emit(struct exporter *ex, CXCursor at, uint32_t statement)
{
    ex->out.nodes.items[statement].location = location_export(ex, at);
    vec_push(&ex->body.statements, statement);
}

void emit_assign(struct exporter *ex, CXCursor at, uint32_t target, uint32_t value)
{
    uint32_t converted = value_converted(ex, value, value_type(ex, target));
    emit(ex, at, tables_node(&ex->out, OP_ASSIGN, 0, 0, OPERANDS(target, converted)));
}

uint32_t emit_copy(struct exporter *ex, CXCursor at, uint32_t value)
{
    uint32_t copy = decl_node(ex, decl_unnamed(ex, DECL_TEMPORARY, value_type(ex, value)));
    emit_assign(ex, at, copy, value);
    return copy;
}

uint32_t label_new(struct exporter *ex)
{
    return decl_unnamed(ex, DECL_LABEL, 0);
}

uint32_t label_target(struct exporter *ex, uint32_t label)
{
    return tables_node(&ex->out, OP_TARGET, 0, label, NULL, 0);
}

void emit_label(struct exporter *ex, uint32_t label)
{
    vec_push(&ex->body.statements, tables_node(&ex->out, OP_LABEL, 0, label, NULL, 0));
}

void emit_goto(struct exporter *ex, CXCursor at, uint32_t label)
{
    emit(ex, at, tables_node(&ex->out, OP_GOTO, 0, label, NULL, 0));
}

void emit_if(struct exporter *ex, CXCursor at, uint32_t comparison, uint32_t then_label, uint32_t else_label)
{
    uint32_t then_target = label_target(ex, then_label);
    uint32_t else_target = label_target(ex, else_label);
    emit(ex, at, tables_node(&ex->out, OP_IF, 0, 0, OPERANDS(comparison, then_target, else_target)));
}

void emit_opaque(struct exporter *ex, CXCursor at, const char *why, const id_vec *targets)
{
    emit(ex, at,
         tables_node(&ex->out, OP_OPAQUE_STATEMENT, 0, tables_string(&ex->out, why),
                     targets ? targets->items : NULL, targets ? targets->count : 0));
}
