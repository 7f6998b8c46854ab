/* Reads a plan from standard input, and answers on standard output. */
#include "wire.h"

#include <stdio.h>
#include <string.h>

#include "library.h"

enum { MAX_SIZE = 1 << 16, MAX_TASKS = 16 };

static int answer_plan(buffer_t *in, buffer_t *out)
{
    wire_plan_t plan;
    int status = wire_plan_unpack(in, &plan);
    if (0 != status) return status;

    double loads[MAX_TASKS];
    wire_answer_t answer = {.kind = WIRE_ANSWER_REFUSED, .as.refused = "too many tasks"};
    if (plan.tasks.count <= MAX_TASKS) {
        for (size_t i = 0; i < plan.tasks.count; i++) loads[i] = plan.tasks.items[i].ranks * 1e-9;
        answer = (wire_answer_t){.kind = WIRE_ANSWER_STARTED, .as.started = {{plan.priority, 0}, {plan.tasks.count, loads}}};
    }
    status = wire_answer_pack(out, &answer);
    wire_plan_free(&plan);
    return status;
}

int main(int count, char **arguments)
{
    buffer_t in, out;
    char *bytes = malloc(MAX_SIZE);
    start_library(2 == count && 0 == strcmp(arguments[1], "described"));
    open_buffer(&in, bytes, fread(bytes, 1, MAX_SIZE, stdin));
    open_buffer(&out, NULL, 0);
    int status = answer_plan(&in, &out);
    if (0 == status) fwrite(out.base_ptr, 1, out.bytes_used, stdout);
    close_buffer(&in);
    close_buffer(&out);
    return 0 != status;
}
