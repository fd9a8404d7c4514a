/*
 * The connections that are lent to threads which may block. They are opened as they are needed. A thread that
 * has borrowed one ends when a rush is over, so it then closes those that are idle, and their caches go too.
 */
#pragma once

#include "store/driver.h"

enum {
    SPARES = 8
};

struct spare {
    struct tx tx;
    bool lent;
};

struct spares {
    pthread_mutex_t mutex; /* guards each `lent` */
    pthread_cond_t returned;
    pthread_key_t borrower; /* set in each thread that has borrowed one */
    struct spare all[SPARES];
};

void spares_init(struct spares *spares, struct database *database);

/* Waits while all are lent. */
struct tx *spares_borrow(struct spares *spares);
void spares_return(struct spares *spares, struct tx *tx);

/* Other threads that have borrowed one must have ended. */
void spares_close(struct spares *spares);
