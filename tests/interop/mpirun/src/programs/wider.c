/* MPI beyond hello: the calls that lean on the launcher in other ways. Exits 0 if all is right.
 *
 *   wider            alltoall, an intercommunicator, a shared window, one-sided put, a file
 *   wider ports      the two halves of the world meet through MPI_Comm_accept and MPI_Comm_connect
 *   wider session    a communicator from an MPI 4 session, with no MPI_Init (Open MPI 5 only)
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int report(MPI_Comm comm, const char *what, int good)
{
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    printf("rank %d of %d: %s %s\n", rank, size, what, good ? "ok" : "WRONG");
    fflush(stdout);
    return !good;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "basics";
    int rank, size, other, good = 1;
    MPI_Comm half, inter, node;

#if MPI_VERSION >= 4 || OMPI_MAJOR_VERSION >= 5
    if (!strcmp(mode, "session")) {
        MPI_Session session;
        MPI_Group group;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "demo", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &half);
        MPI_Comm_size(half, &size);
        MPI_Allreduce(&good, &other, 1, MPI_INT, MPI_SUM, half);
        int bad = report(half, mode, other == size);
        MPI_Comm_free(&half);
        MPI_Group_free(&group);
        MPI_Session_finalize(&session);
        return bad;
    }
#endif
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    if (!strcmp(mode, "ports")) {
        char port[MPI_MAX_PORT_NAME] = "";
        MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
        if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port);
        MPI_Bcast(port, sizeof port, MPI_CHAR, 0, MPI_COMM_WORLD);
        if (rank % 2) MPI_Comm_connect(port, MPI_INFO_NULL, 0, half, &inter);
        else MPI_Comm_accept(port, MPI_INFO_NULL, 0, half, &inter);
        MPI_Barrier(inter);
        MPI_Comm_disconnect(&inter);
    } else {
        int *out = malloc(size * sizeof *out), *in = malloc(size * sizeof *in), *cell;
        for (int i = 0; i < size; i++) out[i] = rank;
        MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, MPI_COMM_WORLD);
        for (int i = 0; i < size; i++) good &= in[i] == i;

        MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
        MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &inter);
        MPI_Barrier(inter);

        MPI_Win window;
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
        MPI_Win_allocate_shared(sizeof(int), sizeof(int), MPI_INFO_NULL, node, &cell, &window);
        MPI_Comm_rank(node, &other);
        MPI_Win_fence(0, window);
        MPI_Put(&rank, 1, MPI_INT, other, 0, 1, MPI_INT, window);
        MPI_Win_fence(0, window);
        good &= *cell == rank;
        MPI_Win_free(&window);

        MPI_File file;
        good &= MPI_SUCCESS == MPI_File_open(node, "wider.dat",
            MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
        good &= MPI_SUCCESS == MPI_File_write_ordered(file, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_close(&file);
    }
    int bad = report(MPI_COMM_WORLD, mode, good);
    MPI_Finalize();
    return bad;
}
