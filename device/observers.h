/* The observers that the options ask for. */
#pragma once

struct options;

enum { KNOWN_OBSERVERS = 12 };

/* Each list is in the order in which they are told, and ends with NULL. */
struct observers {
    const struct observer *all[KNOWN_OBSERVERS + 1], *without_checkers[KNOWN_OBSERVERS + 1];
};

void observers_choose(struct observers *observers, const struct options *options);
