/* Prints what MPI_Lookup_name finds for each argument. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    for (int i = 1; i < argc; i++) {
        char port[MPI_MAX_PORT_NAME];
        int found = MPI_Lookup_name(argv[i], MPI_INFO_NULL, port) == MPI_SUCCESS;
        printf("%s: %s\n", argv[i], found ? port : "absent");
    }
    return MPI_Finalize();
}
