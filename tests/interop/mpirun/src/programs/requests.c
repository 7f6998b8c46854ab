/* A libpmix client that checks the finer points of requests. It exits 0 only if all was right.
 *
 *   requests gets          refreshed gets, gets from any rank, scopes, a late handler, and refusals
 *   requests waits         timeouts, and a key that comes late
 *   requests host NAME...  prints how many ranks the node of each name has
 *   requests shout TEXT    logs the text, and aborts with it
 *
 * The first two need four ranks, of which the even ones share a node, and the odd ones another.
 */
#include <pmix.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(good) do { if (!(good)) { printf("line %d: %s\n", __LINE__, #good); exit(1); } } while (0)

static pmix_proc_t me, ranks[4];
static const bool yes = true;
static _Atomic int events;

static pmix_info_t info(const char *key, const void *data, pmix_data_type_t type)
{
    pmix_info_t made = {0};
    PMIx_Info_load(&made, key, data, type);
    return made;
}

static void commit(pmix_scope_t scope, const char *key, int number)
{
    pmix_value_t value = {.type = PMIX_INT, .data.integer = number};
    CHECK(PMIx_Put(scope, key, &value) == PMIX_SUCCESS && PMIx_Commit() == PMIX_SUCCESS);
}

/* Returns the number, or else the status, which is negative. */
static int get(pmix_rank_t rank, const char *key, const pmix_info_t *directive)
{
    pmix_proc_t proc = me;
    pmix_value_t *value;
    proc.rank = rank;
    pmix_status_t status = PMIx_Get(&proc, key, directive, directive != NULL, &value);
    return status == PMIX_SUCCESS ? value->data.integer : status;
}

static void fence(bool collects)
{
    pmix_info_t collect = info(PMIX_COLLECT_DATA, &collects, PMIX_BOOL);
    CHECK(PMIx_Fence(NULL, 0, &collect, 1) == PMIX_SUCCESS);
}

static void refreshed_gets(void)
{
    pmix_info_t refresh = info(PMIX_GET_REFRESH_CACHE, &yes, PMIX_BOOL);
    for (int epoch = 1; epoch <= 3; epoch++) {
        commit(PMIX_GLOBAL, "epoch", epoch);
        fence(epoch < 3);
        for (pmix_rank_t rank = 0; rank < 4; rank++) CHECK(get(rank, "epoch", &refresh) == epoch);
        fence(false);
    }
}

static void gets_from_any_rank(void)
{
    int long_time = 600;
    pmix_info_t patient = info(PMIX_TIMEOUT, &long_time, PMIX_INT);
    char key[32];
    for (int collects = 0; collects < 2; collects++) {
        sprintf(key, "card-%d-%u", collects, me.rank);
        commit(PMIX_GLOBAL, key, 100 + me.rank);
        if (collects) fence(true);
        for (int rank = 0; rank < 4; rank++) {
            sprintf(key, "card-%d-%d", collects, rank);
            CHECK(get(PMIX_RANK_UNDEF, key, &patient) == 100 + rank);
        }
    }
}

static void scopes(void)
{
    pmix_scope_t remote = PMIX_REMOTE;
    pmix_info_t scope = info(PMIX_DATA_SCOPE, &remote, PMIX_SCOPE);
    commit(PMIX_LOCAL, "near", 1);
    commit(PMIX_REMOTE, "far", 2);
    fence(false);
    CHECK(get(me.rank ^ 1, "near", NULL) == PMIX_ERR_NOT_FOUND);
    CHECK(get(me.rank ^ 2, "far", NULL) == PMIX_ERR_NOT_FOUND);
    CHECK(get(me.rank ^ 2, "far", &scope) == 2);
}

static void on_event(size_t id, pmix_status_t code, const pmix_proc_t *source, pmix_info_t infos[], size_t count,
                     pmix_info_t results[], size_t nresults, pmix_event_notification_cbfunc_fn_t done, void *data)
{
    events++;
    done(PMIX_EVENT_ACTION_COMPLETE, NULL, 0, NULL, NULL, data);
}

static void late_handler(void)
{
    pmix_status_t code = PMIX_EXTERNAL_ERR_BASE - 7;
    if (me.rank == 0) CHECK(PMIx_Notify_event(code, &me, PMIX_RANGE_NAMESPACE, NULL, 0, NULL, NULL) == PMIX_SUCCESS);
    fence(false);
    if (me.rank == 0) return;
    CHECK(PMIx_Register_event_handler(&code, 1, NULL, 0, on_event, NULL, NULL) >= 0);
    while (!events) usleep(1000);
}

static void refusals(void)
{
    pmix_data_array_t others = {PMIX_PROC, 1, &ranks[me.rank ^ 1]};
    pmix_info_t add = info("pmix.grp.add", &others, PMIX_DATA_ARRAY), *results;
    pmix_info_t unknown = info("pmix.unheard.of", &yes, PMIX_BOOL);
    size_t count;
    CHECK(PMIx_Group_construct("added", &me, 1, &add, 1, &results, &count) == PMIX_ERR_NOT_SUPPORTED);
    unknown.flags |= PMIX_INFO_REQD;
    CHECK(PMIx_Fence(NULL, 0, &unknown, 1) == PMIX_ERR_NOT_SUPPORTED);
}

static void waits(void)
{
    int seconds = me.rank == 2 ? 1 : 600;
    pmix_info_t timeout = info(PMIX_TIMEOUT, &seconds, PMIX_INT);
    commit(PMIX_GLOBAL, "early", 1);
    fence(true);
    /* Rank 0 waits in a fence all the while, and the odd ranks for a key of rank 2. */
    if (me.rank == 2) {
        CHECK(get(0, "never", NULL) == PMIX_ERR_TIMEOUT);
        CHECK(PMIx_Fence(NULL, 0, &timeout, 1) == PMIX_ERR_TIMEOUT);
        commit(PMIX_GLOBAL, "late", 2);
    } else if (me.rank & 1) {
        CHECK(get(2, "late", NULL) == 2);
    }
    CHECK(PMIx_Fence(NULL, 0, &timeout, me.rank != 2) == PMIX_SUCCESS);
}

static void host(const char *name)
{
    pmix_proc_t *peers;
    size_t count = 0;
    CHECK(PMIx_Resolve_peers(name, me.nspace, &peers, &count) == PMIX_SUCCESS);
    printf("%zu peers\n", count);
}

int main(int argc, char **argv)
{
    CHECK(argc >= 2 && PMIx_Init(&me, NULL, 0) == PMIX_SUCCESS);
    for (int rank = 0; rank < 4; rank++) PMIX_LOAD_PROCID(&ranks[rank], me.nspace, rank);
    if (!strcmp(argv[1], "gets")) {
        refreshed_gets();
        gets_from_any_rank();
        scopes();
        late_handler();
        refusals();
    } else if (!strcmp(argv[1], "waits")) {
        waits();
    } else if (!strcmp(argv[1], "shout")) {
        pmix_info_t entry = info(PMIX_LOG_STDERR, argv[2], PMIX_STRING);
        PMIx_Log(&entry, 1, NULL, 0);
        PMIx_Abort(7, argv[2], NULL, 0);
        pause();
    } else {
        for (int i = 2; i < argc; i++) host(argv[i]);
    }
    fflush(stdout);
    fence(false);
    return PMIx_Finalize(NULL, 0) != PMIX_SUCCESS;
}
