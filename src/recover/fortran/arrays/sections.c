/* Array sections and whole arrays, in assignments and as arguments. */
#include "recover/fortran/arrays/sections.h"

void fortran_raise_sections(struct fortran *f)
{
    struct routine *routine = &f->routine;
    bool has_loops = false, has_descriptors = false;
    VEC_EACH (block, &routine->blocks) {
        VEC_EACH (statement, &(*block)->statements) {
            routine->line = (*statement)->line;
            sections_raise_whole_array(f, *statement);
            has_descriptors =
                has_descriptors || ((*statement)->target && fortran_record_of((*statement)->target));
            has_loops = has_loops || ((*statement)->kind == STATEMENT_COUNT &&
                                      is_nest_counter(expr_root((*statement)->target)));
        }
    }
    if (!has_loops && !has_descriptors)
        return;

    struct array_temporaries temporaries = {0};
    routine_count(routine);
    sections_raise_assignments(f, &temporaries);
    routine_simplify(routine);
    routine_count(routine);
    sections_raise_arguments(f, &temporaries);
    routine_sweep(routine);
    map_free(&temporaries.by_descriptor);
    vec_free(&temporaries.values);
}
