/* How one string of bytes stands for all that a run is given. The runtime shares it, so it needs only libc.
 *
 * It starts with standard input. Each further field starts with FIELD_MARK and a letter. Fields have no
 * lengths, so every string is valid and a mutation changes one field. Names are picked from tables by one
 * byte, so no mutation can invent a path or a variable. */
#ifndef GIMLET_CONFIRM_ENCODING_H
#define GIMLET_CONFIRM_ENCODING_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { FIELD_MARK = 0xfe, MOST_ARGUMENTS = 32, MOST_NAMES = 64, LONGEST_INPUT = 1 << 15 };

enum input_field_kind {
    FIELD_STANDARD_INPUT = 0,
    FIELD_ARGUMENT = 'A',
    FIELD_FILE_ARGUMENT = 'F', /* a file's contents; the argument is its name */
    FIELD_VARIABLE = 'V',      /* a byte that picks the name, then the value */
    FIELD_NAMED_FILE = 'N',    /* likewise */
};

/* With the argument's number. */
#define FILE_ARGUMENT_NAME "input%u"
#define RUN_PATH "/usr/local/bin:/usr/bin:/bin"

struct input_field {
    enum input_field_kind kind; /* only of arguments */
    uint32_t size;
    const uint8_t *bytes; /* NULL if the field is absent */
};

struct decoded_input {
    struct input_field standard_input;
    struct input_field arguments[MOST_ARGUMENTS], variables[MOST_NAMES], files[MOST_NAMES];
    uint32_t argument_count;
};

static inline bool starts_field(const uint8_t *at, const uint8_t *end)
{
    return end - at >= 2 && at[0] == FIELD_MARK && at[1] && strchr("AFVN", at[1]);
}

static inline void input_take_field(struct decoded_input *input, struct input_field field,
                                    uint32_t variable_count, uint32_t file_count)
{
    bool is_variable = field.kind == FIELD_VARIABLE;
    uint32_t names = is_variable ? variable_count : file_count;
    struct input_field *slot = NULL;
    if (field.kind == FIELD_STANDARD_INPUT) {
        slot = &input->standard_input;
    } else if (field.kind == FIELD_ARGUMENT || field.kind == FIELD_FILE_ARGUMENT) {
        slot = input->argument_count < MOST_ARGUMENTS ? &input->arguments[input->argument_count++] : NULL;
    } else if (field.size && names) {
        slot = &(is_variable ? input->variables : input->files)[*field.bytes++ % names];
        field.size--;
    }
    if (is_variable || field.kind == FIELD_ARGUMENT)
        field.size = (uint32_t)strnlen((const char *)field.bytes, field.size);
    if (slot)
        *slot = field;
}

/* The fields point into `bytes`. The counts are at most MOST_NAMES. */
static inline void input_decode(struct decoded_input *input, const uint8_t *bytes, uint32_t size,
                                uint32_t variable_count, uint32_t file_count)
{
    *input = (struct decoded_input){0};
    const uint8_t *end = bytes + size;
    struct input_field field = {FIELD_STANDARD_INPUT, 0, bytes};
    for (const uint8_t *at = bytes;;) {
        while (at < end && !starts_field(at, end))
            at++;
        field.size = (uint32_t)(at - field.bytes);
        input_take_field(input, field, variable_count, file_count);
        if (at == end)
            return;
        field = (struct input_field){at[1], 0, at + 2};
        at += 2;
    }
}

#endif
