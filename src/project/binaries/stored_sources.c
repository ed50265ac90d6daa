#include "project/binaries/stored_sources.h"

#include "base/names.h"
#include "base/output/protect.h"
#include "project/commands/words.h"

#include <xxhash.h>

/* One version of a file, as some unit recorded it. */
struct record {
    char *path;      /* real, as far as it still exists */
    uint64_t digest; /* 0 if unknown */
    bool is_system;
};

struct records {
    VEC(struct record) list;
    struct names seen;
};

/* The evidence that the root is what `folder` was. */
struct source_candidate {
    const char *folder;
    uint32_t files;   /* recorded under the folder */
    uint32_t present; /* of those, under the root too */
    uint32_t same;    /* of those, with the recorded text */
    uint32_t intact;  /* still in the old folder as they were */
};

struct election {
    struct names folders;
    VEC(struct source_candidate) candidates; /* by id in folders */
    bool has_file_in_root;
};

/* 0 unless it is a file that can be read. */
static uint64_t digest_of(const char *path)
{
    g_autofree char *bytes = NULL;
    gsize size;
    bool is_read =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &bytes, &size, NULL);
    return is_read ? XXH3_64bits(bytes, size) : 0;
}

static void add_record(struct records *records, const struct unit *unit, struct gim_input input)
{
    const char *folder = unit_string(unit, unit->header->directory), *name = unit_string(unit, input.file);
    if (!*name || *name == '<') /* as in <stdin> */
        return;
    g_autofree char *key = g_strdup_printf("%" G_GUINT64_FORMAT " %u %s/%s", input.digest, input.flags,
                                           g_path_is_absolute(name) ? "" : folder, name);
    if (names_intern(&records->seen, key) == records->list.count)
        vec_push(&records->list,
                 (struct record){path_resolved(folder, name), input.digest, input.flags & INPUT_IS_SYSTEM});
}

static void add_records(struct records *records, const struct unit *unit)
{
    for (uint32_t i = 1; i < unit_count(unit, TABLE_INPUTS); i++)
        add_record(records, unit, unit->inputs[i]);
    if (unit_holds(unit, HOLDS_INPUTS))
        return;
    add_record(records, unit, (struct gim_input){.file = unit->header->source});
    for (uint32_t i = 1; i < unit_count(unit, TABLE_LOCATIONS); i++)
        if (unit->locations[i].file != unit->locations[i - 1].file &&
            !(unit->locations[i].flags & LOCATION_SYSTEM))
            add_record(records, unit, (struct gim_input){.file = unit->locations[i].file});
}

static struct records gather_records(const struct unit_set *set)
{
    struct records records = {0};
    VEC_EACH (unit, &set->units) {
        if (unit->is_stored) {
            add_records(&records, unit);
            unit_release_pages(unit);
        }
    }
    return records;
}

static void records_free(struct records *records)
{
    VEC_EACH (record, &records->list)
        g_free(record->path);
    vec_free(&records->list);
    names_free(&records->seen);
}

/* Each folder above the file may have been the top of its checkout. */
static void vote(struct election *election, const struct record *record, const char *root)
{
    uint64_t old = digest_of(record->path);
    if (old && path_below(root, record->path)) {
        election->has_file_in_root = true;
        return;
    }
    uint64_t wanted = record->digest ? record->digest : old;
    for (const char *slash = record->path; slash; slash = strchr(slash + 1, '/')) {
        g_autofree char *folder = g_strndup(record->path, (size_t)MAX(slash - record->path, 1));
        uint32_t id = names_intern(&election->folders, folder);
        if (id == election->candidates.count)
            vec_push(&election->candidates,
                     (struct source_candidate){.folder = names_text(&election->folders, id)});
        g_autofree char *here = g_build_filename(root, slash, NULL);
        uint64_t digest = digest_of(here);
        struct source_candidate *candidate = &election->candidates.items[id];
        candidate->files++;
        candidate->present += digest != 0;
        candidate->same += digest && (digest == wanted || !wanted);
        candidate->intact += old && old == wanted;
    }
}

static int compare_candidates(const void *left, const void *right)
{
    const struct source_candidate *a = left, *b = right;
    if (a->same != b->same)
        return a->same > b->same ? -1 : 1;
    if (a->present != b->present)
        return a->present > b->present ? -1 : 1;
    return strcmp(a->folder, b->folder);
}

/* Another project may have files of the same names, so some text must agree, unless the user says where the
 * sources are and nothing speaks against it. */
static bool is_convincing(const struct source_candidate *candidate, bool is_root_given,
                          bool is_root_explained)
{
    bool has_most_names = 2 * candidate->present > candidate->files;
    if (2 * candidate->same >= candidate->files || (candidate->same && has_most_names))
        return true;
    return is_root_given && !is_root_explained && (candidate->intact ? has_most_names : candidate->present);
}

static bool overlaps_a_move(const folder_move_vec *moves, const char *folder)
{
    VEC_EACH (move, moves)
        if (path_below(move->from, folder) || path_below(folder, move->from))
            return true;
    return false;
}

static void protect_sources(const struct records *records, const folder_move_vec *moves)
{
    VEC_EACH (record, &records->list) {
        g_autofree char *path = moves_apply(moves, record->path);
        protect_file(record->path);
        protect_file(path);
    }
}

bool stored_sources_locate(struct unit_set *set, const char *root)
{
    set->root = checkout_root(root);
    if (!set->root)
        return false;
    struct records records = gather_records(set);
    struct election election = {0};
    VEC_EACH (record, &records.list)
        if (!record->is_system)
            vote(&election, record, set->root);
    vec_sort(&election.candidates, compare_candidates);
    VEC_EACH (candidate, &election.candidates)
        if (is_convincing(candidate, root != NULL, election.has_file_in_root || set->moves.count) &&
            !overlaps_a_move(&set->moves, candidate->folder))
            vec_push(&set->moves, (struct folder_move){g_strdup(candidate->folder), g_strdup(set->root)});
    protect_sources(&records, &set->moves);
    vec_free(&election.candidates);
    names_free(&election.folders);
    records_free(&records);
    return true;
}

/* Returns whether the file at `path` is there, and is not what the record describes. */
static bool compare(GHashTable *files, const char *path, const struct record *record)
{
    uint64_t digest = digest_of(path);
    bool is_here = digest && (digest == record->digest || !record->digest);
    uint64_t old = is_here ? 0 : digest_of(record->path);
    bool is_there = old && (old == record->digest || !record->digest);
    const char *text = is_here ? path : is_there ? record->path : NULL;
    struct stored_file *file = g_hash_table_lookup(files, path);
    if (!file) {
        file = g_new(struct stored_file, 1);
        *file = (struct stored_file){.text = g_strdup(text)};
        g_hash_table_insert(files, g_strdup(path), file);
    } else if (g_strcmp0(file->text, text) != 0) { /* units saw different versions, and no text suits all */
        g_clear_pointer(&file->text, g_free);
    }
    file->is_unchecked |= !record->digest;
    file->is_moved |= !g_str_equal(path, record->path);
    file->is_changed |= digest && !is_here;
    return file->is_changed;
}

void stored_sources_compare(struct unit_set *set)
{
    struct records records = gather_records(set);
    struct names seen = {0};
    string_vec changed = {0};
    set->stored_files = stored_files_new();
    VEC_EACH (record, &records.list) {
        g_autofree char *path = moves_apply(&set->moves, record->path);
        /* The system's own headers differ from machine to machine, and the binary is none the older. */
        if (record->is_system && (g_str_equal(set->root, "/") || !path_below(set->root, path)))
            continue;
        if (compare(set->stored_files, path, record) && names_intern(&seen, path) == changed.count)
            words_add(&changed, path);
    }
    strings_sort(&changed);
    gaps_add(&set->gaps, GAP_CHANGED_SOURCE, NULL, "changed since the export:", &changed,
             "the answer is about the old text, and comments, excerpts and fingerprints are not taken from "
             "the new one; build or extract again");
    names_free(&seen);
    records_free(&records);
}
