/* A recording has no build ID, so its lines are what tells a build: each frame must stand at a call. */
#include "allocs/profile/frames.h"

#include "base/diag.h"

/* An optimiser misplaces a call now and then. More than one in this many is another build. */
enum { FRAMES_PER_STRAY = 10, STRAYS_THAT_CONDEMN_A_FILE = 3 };

struct function_index {
    struct code *code;
    struct names names;
    struct multimap by_name;
};

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static size_t common_suffix(const char *a, const char *b)
{
    size_t left = strlen(a);
    size_t right = strlen(b);
    size_t count = 0;
    while (count < left && count < right && a[left - 1 - count] == b[right - 1 - count])
        count++;
    return count;
}

/* A compiler's copy of a function has a suffix, as in "grow.part.0". */
static uint32_t name_id(const struct function_index *index, const struct recorded_frame *frame)
{
    g_autofree char *name = g_strndup(frame->function, strcspn(frame->function, "."));
    return names_find(&index->names, name);
}

/* The program may have been built in another folder, so the path that ends most alike wins. */
static const struct function *find_function(const struct function_index *index,
                                            const struct recorded_frame *frame)
{
    const struct function *best = NULL;
    size_t longest = 0;
    MULTIMAP_EACH (at, &index->by_name, name_id(index, frame)) {
        const struct function *function = index->code->functions.items[multimap_value(&index->by_name, at)];
        const char *file = definition_location(index->code->linkage, function->definition).file;
        if (!g_str_equal(base_name(file), base_name(frame->file)))
            continue;
        g_autofree char *absolute = g_canonicalize_filename(file, NULL);
        g_autofree char *recorded = g_canonicalize_filename(frame->file, "/");
        size_t length = common_suffix(absolute, recorded);
        if (length > longest) {
            longest = length;
            best = function;
        }
    }
    return best;
}

static uint32_t last_line(const struct unit *unit, const struct gim_node *node)
{
    uint32_t line = unit->locations[node->location].line;
    for (uint32_t i = 0; i < node->operand_count; i++) {
        uint32_t other = last_line(unit, node_operand(unit, node, i));
        line = MAX(line, other);
    }
    return line;
}

/* Compilers differ in which line of a long call they name. */
static void find_calls(const struct code *code, struct placed_frame *frame, uint32_t line)
{
    const struct function *function = frame->function;
    for (int pass = 0; pass < 2 && !frame->calls.count; pass++)
        for (uint32_t id = function->first_call; id < function->first_call + function->call_count; id++) {
            const struct gim_node *node = code->calls.items[id].node;
            uint32_t first = function->unit->locations[node->location].line;
            if (first == line || (pass && first < line && line <= last_line(function->unit, node)))
                vec_push(&frame->calls, id);
        }
}

/* The call between a function's parts has the line of the function's name, or that of any statement. */
static void mark_seams(struct placed_frame *frames, const struct recording *recording)
{
    VEC_EACH (stack, &recording->stacks) {
        if (stack->caller == NO_ID)
            continue;
        struct placed_frame *outer = &frames[recording->stacks.items[stack->caller].frame];
        outer->is_seam |=
            outer->function && outer->function == frames[stack->frame].function && !outer->calls.count;
    }
}

struct file_fit {
    uint32_t frames, strays;
    bool is_source;
    const struct recorded_frame *stray; /* the first */
};

static bool refuse_unknown(const struct recording *recording)
{
    const struct recorded_frame *own = NULL;
    VEC_EACH (frame, &recording->frames)
        if (frame->is_in_executable && (!own || *frame->file))
            own = frame;
    if (own && !*own->file)
        return diag_error(
            "%s: has no source lines for %s; build that with -g, do not strip it, and record again",
            recording->path, own->module);
    return diag_error(
        "%s: is a recording of another program, or of a run in which this one allocated nothing: "
        "no stack passes through these sources",
        recording->path);
}

static bool judge_fit(const struct recording *recording, const struct file_fit *files, uint32_t count)
{
    struct file_fit all = {0};
    bool has_changed_file = false;
    for (const struct file_fit *file = files; file < files + count; file++) {
        if (!file->is_source)
            continue;
        bool has_changed = file->strays >= STRAYS_THAT_CONDEMN_A_FILE && file->strays > file->frames / 2;
        has_changed_file |= has_changed;
        all.frames += file->frames;
        all.strays += file->strays;
        all.stray = has_changed || !all.stray ? file->stray : all.stray;
    }
    if (!all.frames)
        return refuse_unknown(recording);
    if (!all.stray)
        return true;
    g_autofree char *cause =
        g_strdup_printf("%u of its %u frames in these sources stand at no call, such as '%s' at %s:%u",
                        all.strays, all.frames, all.stray->function, all.stray->file, all.stray->line);
    if (has_changed_file || all.strays > all.frames / FRAMES_PER_STRAY)
        return diag_error("%s: is a recording of another build: %s; rebuild and record again",
                          recording->path, cause);
    diag_warning("%s: %s; what is allocated there gets no type", recording->path, cause);
    return true;
}

static bool check_fit(const struct recording *recording, const struct placed_frame *frames)
{
    struct map file_ids = {0};
    VEC(struct file_fit) files = {0};
    for (uint32_t i = 0; i < recording->frames.count; i++) {
        const struct recorded_frame *frame = &recording->frames.items[i];
        /* Line 0 is that of calls which were merged. */
        if (!frame->line || frames[i].is_seam)
            continue;
        uint32_t id = map_intern(&file_ids, (uintptr_t)frame->file);
        if (id >= files.count)
            vec_push(&files, (struct file_fit){0});
        struct file_fit *file = &files.items[id];
        file->frames++;
        file->is_source |= frames[i].function != NULL;
        if (!frames[i].calls.count && !file->strays++)
            file->stray = frame;
    }
    bool fits = judge_fit(recording, files.items, files.count);
    vec_free(&files);
    map_free(&file_ids);
    return fits;
}

struct placed_frame *placed_frames_find(struct code *code, const struct recording *recording)
{
    struct function_index index = {.code = code};
    VEC_EACH (function, &code->functions) {
        const struct unit *unit = (*function)->unit;
        const struct gim_decl *decl = &unit->decls[(*function)->decl];
        if (!decl_is_system(unit, decl))
            multimap_add(&index.by_name, names_intern(&index.names, unit_string(unit, decl->name)),
                         (*function)->id);
    }
    struct placed_frame *frames = g_new0(struct placed_frame, recording->frames.count + 1);
    const char *lineless = NULL;
    for (uint32_t i = 0; i < recording->frames.count; i++) {
        const struct recorded_frame *frame = &recording->frames.items[i];
        frames[i].function = find_function(&index, frame);
        if (frames[i].function) {
            find_calls(code, &frames[i], frame->line);
            frames[i].is_seam =
                !frames[i].calls.count &&
                frame->line == definition_location(code->linkage, frames[i].function->definition).line;
        } else if (frame->is_in_executable && !*frame->file && name_id(&index, frame) != NO_ID) {
            lineless = frame->function;
        }
    }
    mark_seams(frames, recording);
    multimap_free(&index.by_name);
    names_free(&index.names);
    if (!check_fit(recording, frames)) {
        placed_frames_free(frames, recording);
        return NULL;
    }
    if (lineless)
        diag_warning("%s: has no source lines for '%s'; build all of the program with -g", recording->path,
                     lineless);
    return frames;
}

void placed_frames_free(struct placed_frame *frames, const struct recording *recording)
{
    for (uint32_t i = 0; i < recording->frames.count; i++)
        vec_free(&frames[i].calls);
    g_free(frames);
}
