/* Functions, variables and labels, and which definitions a unit exports. */
#include "exporter.h"

static uint32_t decl_add(struct exporter *ex, struct gim_decl decl)
{
    vec_push(&ex->out.decls, decl);
    uint32_t id = ex->out.decls.count - 1;
    if (decl.kind == DECL_LOCAL)
        vec_push(&ex->body.locals, decl_node(ex, id));
    return id;
}

void decl_add_flags(struct exporter *ex, decl_id decl, unsigned flags)
{
    ex->out.decls.items[decl].flags |= flags & 0xffffffU;
}

uint32_t decl_unnamed(struct exporter *ex, enum gim_decl_kind kind, uint32_t type)
{
    return decl_add(
        ex, (struct gim_decl){
                .kind = kind & 0xffU, .flags = DECL_IS_ARTIFICIAL, .type = type, .owner = ex->body.decl});
}

uint32_t decl_node(struct exporter *ex, decl_id decl)
{
    node_id node = map_get(&ex->decl_nodes, decl);
    if (node == NO_ID) {
        node = tables_node(&ex->out, OP_DECL, ex->out.decls.items[decl].type, decl, NULL, 0);
        map_set(&ex->decl_nodes, decl, node);
    }
    return node;
}

uint32_t decl_label(struct exporter *ex, CXCursor label)
{
    CXCursor statement = label.kind == CXCursor_LabelStmt ? label : clang_getCursorReferenced(label);
    /* Names will not do, since __label__ lets a function have one twice. */
    uint64_t key = (uintptr_t)statement.data[1];
    uint32_t id = map_get(&ex->labels, key);
    if (id == NO_ID) {
        id = decl_add(ex, (struct gim_decl){.kind = DECL_LABEL,
                                            .name = string_export(ex, clang_getCursorSpelling(statement)),
                                            .location = location_export(ex, statement),
                                            .owner = ex->body.decl});
        map_set(&ex->labels, key, id);
    }
    return id;
}

static bool has_initialiser(CXCursor variable)
{
    return !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(variable));
}

/* A tentative definition counts. */
static bool is_definition(CXCursor declaration)
{
    return clang_isCursorDefinition(declaration) ||
           (declaration.kind == CXCursor_VarDecl &&
            clang_Cursor_getStorageClass(declaration) != CX_SC_Extern);
}

static bool is_external(CXCursor declaration)
{
    return clang_getCursorLinkage(declaration) == CXLinkage_External;
}

static bool is_in_system_header(CXCursor declaration)
{
    return clang_Location_isInSystemHeader(clang_getCursorLocation(declaration));
}

/* What all the declarations of a function or a global say together. */
struct symbol {
    CXCursor best; /* the definition, if there is one */
    bool is_defined;
    struct attributes attributes;
};

static struct symbol symbol_of(struct exporter *ex, CXCursor declaration)
{
    struct symbol symbol = {.best = declaration, .is_defined = is_definition(declaration)};
    bool is_listed = false;
    MULTIMAP_EACH (at, &ex->declarations, cursor_entity(declaration)) {
        CXCursor other = ex->file_scope.items[multimap_value(&ex->declarations, at)];
        is_listed |= clang_equalCursors(other, declaration) != 0;
        attributes_add(ex, &symbol.attributes, other);
        if (is_definition(other) && !has_initialiser(symbol.best)) {
            symbol.best = other;
            symbol.is_defined = true;
        }
    }
    if (!is_listed)
        attributes_add(ex, &symbol.attributes, declaration);
    /* A system header's inline version of a library function must not pass for the program's own. */
    if (symbol.is_defined && is_external(symbol.best) && is_in_system_header(symbol.best))
        symbol.is_defined = false;
    return symbol;
}

static unsigned symbol_flags(const struct exporter *ex, const struct symbol *symbol,
                             const struct gim_decl *decl)
{
    CXCursor cursor = symbol->best;
    unsigned flags = symbol->attributes.flags;
    if (symbol->is_defined)
        flags |= DECL_IS_DEFINED;
    if (is_external(cursor)) {
        flags |= DECL_IS_PUBLIC;
        if (clang_getCursorVisibility(cursor) == CXVisibility_Hidden)
            flags |= DECL_IS_HIDDEN;
        if (clang_Cursor_isFunctionInlined(cursor))
            flags |= DECL_IS_SHARED;
    }
    if (clang_getCursorTLSKind(cursor) != CXTLS_None)
        flags |= DECL_IS_THREAD_LOCAL;
    if (map_get(&ex->noreturn_types, type_resolve(ex, decl->type)) != NO_ID)
        flags |= DECL_IS_NORETURN;
    if (g_str_has_prefix(ex->out.strings.items + decl->name, "__builtin_"))
        flags |= DECL_IS_BUILTIN;
    return flags;
}

static uint32_t add_named(struct exporter *ex, CXCursor declaration, enum gim_decl_kind kind)
{
    CXType type = clang_getCursorType(declaration);
    bool is_readonly = clang_isConstQualifiedType(clang_getCanonicalType(type));
    uint32_t exported = kind == DECL_PARAMETER ? type_export_decayed(ex, type) : type_export(ex, type);
    /* In `const int a[]` as a parameter, it is the elements that are constant. */
    is_readonly &= exported == type_export(ex, type);
    uint32_t id = decl_add(
        ex, (struct gim_decl){
                .kind = kind & 0xffU,
                .flags = is_readonly ? DECL_IS_READONLY : 0,
                .name = string_export(ex, clang_getCursorSpelling(declaration)),
                .type = exported,
                .location = location_export(ex, declaration),
                .owner = kind != DECL_FUNCTION && clang_getCursorLinkage(declaration) == CXLinkage_NoLinkage
                             ? ex->body.decl
                             : 0,
            });
    map_set(&ex->decls, cursor_entity(declaration), id);
    return id;
}

static uint32_t find_definition(struct exporter *ex, uint32_t name)
{
    VEC_EACH (declaration, &ex->file_scope) {
        g_autofree char *spelling = string_taken(clang_getCursorSpelling(*declaration));
        if (is_definition(*declaration) && g_str_equal(spelling, ex->out.strings.items + name))
            return decl_export(ex, *declaration);
    }
    return 0;
}

static uint32_t add_symbol(struct exporter *ex, CXCursor declaration, enum gim_decl_kind kind)
{
    struct symbol symbol = symbol_of(ex, declaration);
    uint32_t id = add_named(ex, symbol.best, kind);
    struct gim_decl decl = ex->out.decls.items[id];
    decl.flags |= symbol_flags(ex, &symbol, &decl) & 0xffffffU;
    decl.link_name = symbol.attributes.link_name ? symbol.attributes.link_name : decl.name;
    if (kind == DECL_FUNCTION && symbol.attributes.size_parameters)
        decl.type = type_with_size_parameters(ex, decl.type, symbol.attributes.size_parameters);
    ex->out.decls.items[id] = decl;
    if (symbol.attributes.alias_of) {
        uint32_t origin = find_definition(ex, symbol.attributes.alias_of);
        ex->out.decls.items[id].origin = origin == id ? 0 : origin;
        decl_add_flags(ex, id, DECL_IS_DEFINED);
    } else if (symbol.is_defined) {
        vec_push(&ex->pending, (struct pending_definition){id, symbol.best});
    }
    return id;
}

uint32_t decl_export(struct exporter *ex, CXCursor declaration)
{
    uint32_t id = map_get(&ex->decls, cursor_entity(declaration));
    if (id != NO_ID)
        return id;
    if (declaration.kind == CXCursor_FunctionDecl)
        return add_symbol(ex, declaration, DECL_FUNCTION);
    if (declaration.kind == CXCursor_ParmDecl)
        return add_named(ex, declaration, DECL_PARAMETER);
    if (clang_Cursor_hasVarDeclGlobalStorage(declaration) == 1)
        return add_symbol(ex, declaration, DECL_GLOBAL);
    return add_named(ex, declaration, DECL_LOCAL);
}

static enum CXChildVisitResult list_declaration(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                                CXClientData data)
{
    struct exporter *ex = data;
    if ((cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_VarDecl) &&
        (clang_Cursor_hasAttrs(cursor) || is_definition(cursor))) {
        multimap_add(&ex->declarations, cursor_entity(cursor), ex->file_scope.count);
        vec_push(&ex->file_scope, cursor);
    }
    return CXChildVisit_Continue;
}

/* The others are exported only if something refers to them. */
static bool is_always_exported(CXCursor declaration, CXFile main_file)
{
    if (!is_definition(declaration) || is_in_system_header(declaration))
        return false;
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(declaration), &file, NULL, NULL, NULL);
    return clang_File_isEqual(file, main_file) ||
           (is_external(declaration) && !clang_Cursor_isFunctionInlined(declaration));
}

static uint32_t lower_definition(struct exporter *ex, struct pending_definition definition)
{
    if (definition.cursor.kind == CXCursor_FunctionDecl)
        return lower_function(ex, definition.decl, definition.cursor);
    if (!has_initialiser(definition.cursor))
        return 0;
    struct gim_decl decl = ex->out.decls.items[definition.decl];
    ex->body = (struct body){.decl = decl.owner};
    return lower_static_initialiser(ex, clang_Cursor_getVarDeclInitializer(definition.cursor), decl.type);
}

void export_definitions(struct exporter *ex, CXTranslationUnit unit)
{
    g_autofree char *source = string_taken(clang_getTranslationUnitSpelling(unit));
    CXFile main_file = clang_getFile(unit, source);
    clang_visitChildren(clang_getTranslationUnitCursor(unit), list_declaration, ex);
    VEC_EACH (declaration, &ex->file_scope)
        if (is_always_exported(*declaration, main_file))
            decl_export(ex, *declaration);
    for (uint32_t i = 0; i < ex->pending.count; i++) {
        struct pending_definition definition = ex->pending.items[i];
        uint32_t value = lower_definition(ex, definition);
        ex->out.decls.items[definition.decl].value = value;
    }
}
