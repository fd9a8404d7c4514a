/* The connections that are lent to threads which may block. */
#include "store/spares.h"

#include "base/memory.h"
#include "store/tx.h"

#include <stdlib.h>

/* The first stays open, as even a quiet server uses it. */
static void close_idle(void *argument)
{
    struct spares *spares = argument;

    pthread_mutex_lock(&spares->mutex);
    for (int i = 1; i < SPARES; i++)
        if (!spares->all[i].lent)
            tx_disconnect(&spares->all[i].tx);
    pthread_mutex_unlock(&spares->mutex);
}

void spares_init(struct spares *spares, struct database *database)
{
    *spares = (struct spares){.mutex = PTHREAD_MUTEX_INITIALIZER, .returned = PTHREAD_COND_INITIALIZER};
    for (int i = 0; i < SPARES; i++)
        spares->all[i].tx.database = database;
    if (pthread_key_create(&spares->borrower, close_idle) != 0)
        abort();
}

struct tx *spares_borrow(struct spares *spares)
{
    pthread_setspecific(spares->borrower, spares);
    pthread_mutex_lock(&spares->mutex);
    for (;;) {
        for (struct spare *spare = spares->all; spare < spares->all + SPARES; spare++) {
            if (!spare->lent) {
                spare->lent = true;
                pthread_mutex_unlock(&spares->mutex);
                return &spare->tx;
            }
        }
        pthread_cond_wait(&spares->returned, &spares->mutex);
    }
}

void spares_return(struct spares *spares, struct tx *tx)
{
    pthread_mutex_lock(&spares->mutex);
    CONTAINER_OF(tx, struct spare, tx)->lent = false;
    pthread_cond_signal(&spares->returned);
    pthread_mutex_unlock(&spares->mutex);
}

void spares_close(struct spares *spares)
{
    pthread_key_delete(spares->borrower);
    for (int i = 0; i < SPARES; i++)
        tx_disconnect(&spares->all[i].tx);
}
