/* Prints a rank's processors, and how many ranks share each part of the node with it. */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <stdio.h>

#define PART(name) {#name, OMPI_COMM_TYPE_##name}

int main(int argc, char **argv) {
    struct { const char *name; int type; } parts[] = {
        PART(NUMA), PART(SOCKET), PART(L3CACHE), PART(L2CACHE), PART(L1CACHE), PART(CORE), PART(HWTHREAD),
    };
    cpu_set_t processors;
    MPI_Init(&argc, &argv);
    sched_getaffinity(0, sizeof processors, &processors);
    printf("%d processors, from %d:", CPU_COUNT(&processors), sched_getcpu());
    for (size_t at = 0; at < sizeof parts / sizeof *parts; at++) {
        MPI_Comm part;
        int size;
        MPI_Comm_split_type(MPI_COMM_WORLD, parts[at].type, 0, MPI_INFO_NULL, &part);
        MPI_Comm_size(part, &size);
        printf(" %s %d", parts[at].name, size);
    }
    printf("\n");
    return MPI_Finalize();
}
