/* Open MPI 5's fault tolerance: the last rank is killed, and the others go on without it. */
#include <assert.h>
#include <mpi.h>
#include <mpi-ext.h>
#include <signal.h>
#include <stdio.h>

int main(int argc, char **argv) {
    MPI_Comm world = MPI_COMM_WORLD, survivors;
    int rank, size, error, one = 1, count;
    MPI_Init(&argc, &argv);
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
    MPI_Barrier(world);
    if (rank == size - 1) raise(SIGKILL);

    MPI_Error_class(MPI_Recv(&count, 1, MPI_INT, size - 1, 0, world, MPI_STATUS_IGNORE), &error);
    assert(error == MPIX_ERR_PROC_FAILED);
    assert(MPIX_Comm_shrink(world, &survivors) == MPI_SUCCESS);
    assert(MPI_Allreduce(&one, &count, 1, MPI_INT, MPI_SUM, survivors) == MPI_SUCCESS);
    printf("rank %d is one of %d survivors\n", rank, count);
    return MPI_Finalize();
}
