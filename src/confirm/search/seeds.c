#include "confirm/search/seeds.h"

#include "project/commands/words.h"

enum {
    MOST_SEED_ARGUMENTS = 8,
    MOST_WORD_SEEDS = 1200,
    MOST_PAIRED_WORDS = 100,
    MOST_FILE_OPTIONS = 24,
    MOST_FILE_WORDS = 24,
    MOST_TOKENS = 400,
    LONGEST_TOKEN = 100,
};

/* What conversions, indexing and file operations commonly refuse. */
static const char *const awkward_values[] = {
    "", "x", "1", "-1", "99999999999999999999", ".", "(a=b,c:d e/f.g\n\377xxxxxxxxxxxxxxxxxxxxxxxx",
};

static bool is_safe_variable(const char *name)
{
    return g_regex_match_simple("^(?!LD_|GLIBC_|MALLOC_)[A-Za-z_][\\w.-]{0,200}\\z", name, G_REGEX_RAW, 0);
}

/* Relative, below the folder of the run, and no file argument's name. */
static bool is_safe_file(const char *name)
{
    return g_regex_match_simple("^(?!/|input\\d+\\z)[^\\x00-\\x1f]{0,200}[^\\x00-\\x1f/.]\\z", name,
                                G_REGEX_RAW, 0) &&
           !g_regex_match_simple("(^|/)\\.\\./", name, G_REGEX_RAW, 0);
}

static void take_names(string_vec *taken, const struct names *names, bool (*is_safe)(const char *))
{
    VEC_EACH (name, &names->texts)
        if (taken->count < MOST_NAMES && is_safe(*name))
            words_add(taken, *name);
    /* The corpus has their numbers, which should not change with the order of the code. */
    strings_sort(taken);
}

void choose_names(struct sandboxed_program *program, const struct search_hints *hints)
{
    take_names(&program->variables, &hints->variables, is_safe_variable);
    take_names(&program->files, &hints->files, is_safe_file);
}

/* How a field starts. */
struct input_channel {
    uint8_t size, bytes[3];
};

typedef VEC(struct input_channel) input_channel_vec;

static const struct input_channel as_argument = {2, {FIELD_MARK, FIELD_ARGUMENT}};
static const struct input_channel as_file = {2, {FIELD_MARK, FIELD_FILE_ARGUMENT}};

/* Without hints, it may read anything. */
static input_channel_vec list_channels(const struct sandboxed_program *program,
                                       const struct search_hints *hints)
{
    bool is_unknown = !hints->reads_arguments && !hints->reads_standard_input;
    input_channel_vec channels = {0};
    if (hints->reads_standard_input || is_unknown)
        vec_push(&channels, (struct input_channel){0});
    if (hints->reads_arguments || is_unknown)
        vec_push(&channels, as_argument);
    if (hints->opens_arguments || is_unknown)
        vec_push(&channels, as_file);
    for (uint32_t i = 0; i < program->files.count; i++)
        vec_push(&channels, (struct input_channel){3, {FIELD_MARK, FIELD_NAMED_FILE, (uint8_t)i}});
    for (uint32_t i = 0; i < program->variables.count; i++)
        vec_push(&channels, (struct input_channel){3, {FIELD_MARK, FIELD_VARIABLE, (uint8_t)i}});
    return channels;
}

static GByteArray *new_seed(GPtrArray *seeds)
{
    GByteArray *seed = g_byte_array_new();
    g_ptr_array_add(seeds, seed);
    return seed;
}

static GByteArray *with_field(GByteArray *seed, const struct input_channel *channel, const char *text)
{
    g_byte_array_append(seed, channel->bytes, channel->size);
    return g_byte_array_append(seed, (const uint8_t *)text, (unsigned)strlen(text));
}

/* A word is often a command or an option, and what follows it is what is converted or opened. */
static void add_word_seeds(GPtrArray *seeds, const input_channel_vec *channels,
                           const struct search_hints *hints)
{
    uint32_t count = MIN(hints->words.texts.count, MAX(MOST_WORD_SEEDS / channels->count, 1));
    for (uint32_t i = 0; i < count; i++) {
        const char *word = names_text(&hints->words, i);
        VEC_EACH (channel, channels)
            with_field(new_seed(seeds), channel, word);
        if (i >= MOST_PAIRED_WORDS || !hints->reads_arguments)
            continue;
        with_field(with_field(new_seed(seeds), &as_argument, word), &as_argument, "x");
        if (!hints->opens_arguments)
            continue;
        with_field(with_field(new_seed(seeds), &as_argument, word), &as_file, "x\n");
        with_field(with_field(new_seed(seeds), &as_argument, word), &as_argument, ".");
    }
}

static bool is_option(const char *word)
{
    return word[0] == '-' && g_ascii_isalpha(word[word[1] == '-' ? 2 : 1]);
}

/* If a library without coverage parses the file, nothing tells the engine which option names it. */
static void add_option_file_seeds(GPtrArray *seeds, const struct names *words)
{
    uint32_t options = 0;
    VEC_EACH (option, &words->texts) {
        if (!is_option(*option) || options++ >= MOST_FILE_OPTIONS)
            continue;
        for (uint32_t i = 0; i < MIN(words->texts.count, MOST_FILE_WORDS); i++)
            with_field(with_field(new_seed(seeds), &as_argument, *option), &as_file, names_text(words, i));
    }
}

void make_seeds(GPtrArray *seeds, const struct sandboxed_program *program, const struct search_hints *hints,
                const GPtrArray *samples)
{
    input_channel_vec channels = list_channels(program, hints);
    GByteArray *everything = new_seed(seeds);
    VEC_EACH (channel, &channels) {
        with_field(everything, channel, "1\n");
        for (size_t i = 0; i < G_N_ELEMENTS(awkward_values); i++)
            with_field(new_seed(seeds), channel, awkward_values[i]);
        for (unsigned i = 0; channel->bytes[1] != FIELD_VARIABLE && i < samples->len; i++) {
            const GByteArray *sample = samples->pdata[i];
            g_byte_array_append(with_field(new_seed(seeds), channel, ""), sample->data, sample->len);
        }
    }
    /* A program may look only at how many arguments it has. */
    for (uint32_t count = 0; count <= MOST_SEED_ARGUMENTS; count++) {
        GByteArray *seed = with_field(new_seed(seeds), &(struct input_channel){0}, "\n");
        for (uint32_t i = 0; i < count; i++)
            with_field(seed, &as_argument, "1");
    }
    if (channels.count)
        add_word_seeds(seeds, &channels, hints);
    if (hints->opens_arguments)
        add_option_file_seeds(seeds, &hints->words);
    vec_free(&channels);
}

static void add_token(GString *dictionary, const struct input_channel *channel, const char *text)
{
    size_t size = channel->size + strlen(text);
    if (size == 0 || size > LONGEST_TOKEN)
        return;
    g_string_append_c(dictionary, '"');
    for (size_t i = 0; i < size; i++)
        g_string_append_printf(dictionary, "\\x%02x",
                               i < channel->size ? channel->bytes[i] : (uint8_t)text[i - channel->size]);
    g_string_append(dictionary, "\"\n");
}

char *make_dictionary(const struct sandboxed_program *program, const struct search_hints *hints)
{
    static const char *const common[] = {"\n", " ", "-1", "0", "4294967296", "99999999999999999999", "1e999"};
    const struct input_channel bare = {0};
    GString *dictionary = g_string_new(NULL);
    input_channel_vec channels = list_channels(program, hints);
    VEC_EACH (channel, &channels)
        add_token(dictionary, channel, "");
    vec_free(&channels);
    for (size_t i = 0; i < G_N_ELEMENTS(common); i++)
        add_token(dictionary, &bare, common[i]);
    for (uint32_t i = 0; i < MIN(hints->words.texts.count, MOST_TOKENS); i++) {
        const char *word = names_text(&hints->words, i);
        add_token(dictionary, &bare, word);
        if (hints->reads_arguments && strlen(word) > 1)
            add_token(dictionary, &as_argument, word);
    }
    return g_string_free(dictionary, FALSE);
}
