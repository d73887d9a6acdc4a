/* The observers that the options ask for. */
#pragma once

struct options;

enum { KNOWN_OBSERVERS = 16 };

/* Each list is in the order in which they are told, and ends with NULL. */
struct observers {
    const struct observer *all[KNOWN_OBSERVERS + 1], *without_checkers[KNOWN_OBSERVERS + 1];
    const struct observer *in_trials[KNOWN_OBSERVERS + 1]; /* of a search, which leave no record */
};

void observers_choose(struct observers *observers, const struct options *options);
