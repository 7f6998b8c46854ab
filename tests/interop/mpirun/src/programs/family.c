/* A plain client of libpmix spawns two children. Each side reads the other's keys, and then they connect. */
#include <assert.h>
#include <pmix.h>
#include <stdio.h>
#include <string.h>

static pmix_value_t *get(const char *job, pmix_rank_t rank, const char *key) {
    pmix_proc_t proc;
    pmix_value_t *value;
    PMIX_LOAD_PROCID(&proc, job, rank);
    assert(PMIx_Get(&proc, key, NULL, 0, &value) == PMIX_SUCCESS);
    return value;
}

int main(int argc, char **argv) {
    int is_child = argc > 1;
    pmix_proc_t self, both[2];
    pmix_nspace_t other;
    pmix_value_t own = {.type = PMIX_UINT32};
    assert(PMIx_Init(&self, NULL, 0) == PMIX_SUCCESS);
    own.data.uint32 = 10 * is_child + self.rank;
    assert(PMIx_Put(PMIX_GLOBAL, "number", &own) == PMIX_SUCCESS && PMIx_Commit() == PMIX_SUCCESS);

    if (is_child) {
        PMIX_LOAD_NSPACE(other, get(self.nspace, PMIX_RANK_WILDCARD, PMIX_PARENT_ID)->data.proc->nspace);
    } else {
        pmix_app_t app = {.cmd = argv[0], .argv = (char *[]){argv[0], "child", NULL}, .maxprocs = 2};
        assert(PMIx_Spawn(NULL, 0, &app, 1, other) == PMIX_SUCCESS);
    }
    unsigned size = get(other, PMIX_RANK_WILDCARD, PMIX_JOB_SIZE)->data.uint32;
    unsigned number = get(other, size - 1, "number")->data.uint32;
    printf("%u reads %u, of a job of %u\n", own.data.uint32, number, size);

    PMIX_LOAD_PROCID(&both[0], self.nspace, PMIX_RANK_WILDCARD);
    PMIX_LOAD_PROCID(&both[1], other, PMIX_RANK_WILDCARD);
    assert(PMIx_Connect(both, 2, NULL, 0) == PMIX_SUCCESS);
    assert(PMIx_Disconnect(both, 2, NULL, 0) == PMIX_SUCCESS);
    return PMIx_Finalize(NULL, 0);
}
