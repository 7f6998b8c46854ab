/*
 * MPI programs of more than one job. Each rank prints one line if all went well.
 *
 *   jobs spawn N       spawns N children, merges with them, and with them spawns one more
 *   jobs refused       spawns a program that is not there
 *   jobs accept FILE   opens a port, and writes its name to a file
 *   jobs connect FILE  connects to that port
 */
#include <assert.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns a communicator of both sides, once each rank has heard from every other. */
static MPI_Comm merge(MPI_Comm between, int is_later) {
    MPI_Comm all;
    int rank, size, mine[64], theirs[64];
    MPI_Intercomm_merge(between, is_later, &all);
    MPI_Comm_rank(all, &rank);
    MPI_Comm_size(all, &size);
    for (int to = 0; to < size; to++) mine[to] = 100 * rank + to;
    MPI_Alltoall(mine, 1, MPI_INT, theirs, 1, MPI_INT, all);
    for (int from = 0; from < size; from++) assert(theirs[from] == 100 * from + rank);
    return all;
}

static MPI_Comm spawn(MPI_Comm parents, char *program, char *role, int count) {
    MPI_Comm between;
    MPI_Comm_spawn(program, (char *[]){role, NULL}, count, MPI_INFO_NULL, 0, parents, &between,
                   MPI_ERRCODES_IGNORE);
    return between;
}

static MPI_Comm through_port(int accepts, const char *path, int rank) {
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm between;
    if (rank == 0 && accepts) {
        MPI_Open_port(MPI_INFO_NULL, port);
        /* A link appears whole or not at all. */
        assert(symlink(port, path) == 0);
    } else if (rank == 0) {
        while (readlink(path, port, sizeof port - 1) < 0) usleep(20000);
        unlink(path);
    }
    (accepts ? MPI_Comm_accept : MPI_Comm_connect)(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &between);
    return between;
}

/* Prints the rank's place among all. */
static void report(const char *role, MPI_Comm all) {
    char host[64];
    int rank, size;
    MPI_Comm_rank(all, &rank);
    MPI_Comm_size(all, &size);
    gethostname(host, sizeof host);
    printf("%d of %d: %s on %s\n", rank, size, role, host);
}

int main(int argc, char **argv) {
    const char *role = argv[1];
    MPI_Comm first = MPI_COMM_NULL, second = MPI_COMM_NULL, both = MPI_COMM_NULL, all;
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    if (!strcmp(role, "refused")) {
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        int code = MPI_Comm_spawn("./nothing", MPI_ARGV_NULL, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD,
                                  &first, MPI_ERRCODES_IGNORE);
        printf("%d: %s\n", rank, code == MPI_SUCCESS ? "spawned" : "refused");
        return MPI_Finalize();
    } else if (!strcmp(role, "grandchild")) {
        MPI_Comm_get_parent(&second);
        all = merge(second, 1);
    } else if (!strcmp(role, "accept") || !strcmp(role, "connect")) {
        second = through_port(role[0] == 'a', argv[2], rank);
        all = merge(second, role[0] == 'c');
    } else {
        int is_child = !strcmp(role, "child");
        if (is_child) MPI_Comm_get_parent(&first);
        else first = spawn(MPI_COMM_WORLD, argv[0], "child", atoi(argv[2]));
        both = merge(first, is_child);
        second = spawn(both, argv[0], "grandchild", 1);
        all = merge(second, 0);
    }
    report(role, all);
    MPI_Comm_free(&all);
    MPI_Comm_disconnect(&second);
    if (first != MPI_COMM_NULL) {
        MPI_Comm_free(&both);
        MPI_Comm_disconnect(&first);
    }
    return MPI_Finalize();
}
