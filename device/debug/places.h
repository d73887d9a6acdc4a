/* Places in the source as the user names them, and the notes of a module that stand for them. */
#pragma once

#include "device/debug/values.h"

/* FILE:LINE, LINE or FUNCTION. */
struct place {
    const char *file, *function; /* each may be NULL */
    uint32_t line;
    LIST(const char *) texts; /* the lines of a file of that name on disk */
};

/* Reads one from the start of `*text`, up to a colon after the line, an `if` or the end. */
struct place read_place(struct inquiry *inquiry, struct arena *arena, const char **text);
/* `file` is taken as it is. */
struct place place_in_file(struct arena *arena, const char *file, uint32_t line);

/* The line of a module that is the first of the place's file, or NULL. A program that a host has
 * read from a file has lost its name, and may follow other text, so it is known by its lines. */
const struct ir_line *find_file(const struct ir_module *module, const struct place *place);

/* Whether the module's lines, from that id on, are those of the place's file on disk. */
bool has_texts_at(const struct ir_module *module, uint32_t first, const struct place *place);

/* Whether it is the note of a line of the user's own code. */
bool is_line_note(const struct ir_op *op);
/* Whether that is also the first of its function. */
bool begins_call(const struct ir_op *note);
/* False where a statement of several lines comes back to its first. */
bool is_first_of_line(const struct ir_op *note);

typedef LIST(const struct ir_op *) note_list;

/* A line with no code stands for the next of its function that has some. */
note_list notes_of_place(struct arena *arena, const struct symbols *symbols,
                         const struct place *place);
/* The line itself, with code or not. NULL if the module lacks it. */
const struct ir_line *line_of_place(struct arena *arena, const struct symbols *symbols,
                                    const struct place *place);
