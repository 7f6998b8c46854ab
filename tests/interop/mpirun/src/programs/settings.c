/* MPI: prints whether the rank yields while it waits, and what MPI_INFO_ENV says of the job. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    const char *keys[] = {"command", "maxprocs", "wdir", "ompi_num_apps", "ompi_first_rank", "ompi_np"};
    char value[MPI_MAX_INFO_VAL + 1];
    int has;

    MPI_Init(&argc, &argv);
    printf("yields: %d\n", *(bool *) dlsym(RTLD_DEFAULT, "opal_progress_yield_when_idle"));
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) {
        MPI_Info_get(MPI_INFO_ENV, keys[i], MPI_MAX_INFO_VAL, value, &has);
        printf("%s: %s\n", keys[i], has ? value : "unset");
    }
    return MPI_Finalize();
}
