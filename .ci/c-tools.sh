# Builds and runs C programs against the installed Open MPI and libpmix. To be sourced.

c_root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")

# c_build DIALECT PROGRAM SOURCE...: any warning fails it.
c_build() {
    local flags
    case $1 in
    opal) flags="$(pkg-config --cflags --libs orte) -lopen-pal" ;;
    pmix) flags="$(pkg-config --cflags --libs pmix) -DFOR_PMIX" ;;
    esac
    # The libraries' own headers are not ours to keep clean.
    cc -g -Wall -Wextra -Werror -I "$(dirname "$2")" -I "$c_root/examples/c-peer/c" -o "$2" "${@:3}" ${flags//-I/-isystem } -lm
}

# Runs a program under valgrind, in an empty environment. What starting a library leaks is not the program's.
c_checked=(env -i "$(command -v valgrind)" --quiet --error-exitcode=9 --leak-check=full --show-leak-kinds=definite
    --errors-for-leak-kinds=definite --num-callers=50 --keep-debuginfo=yes "--suppressions=$c_root/.ci/c.supp")
