#include "confirm/run/replay.h"

#include "base/diag.h"

enum { PATIENCE_MILLISECONDS = 20000 };

static bool start(struct replayer *replayer)
{
    return sandbox_start(&replayer->sandbox, replayer->program, NULL, NULL) &&
           sandbox_receive(&replayer->sandbox, &replayer->report, PATIENCE_MILLISECONDS) == RECEIVED_GREETING;
}

bool replayer_start(struct replayer *replayer, const char *shown_as)
{
    if (start(replayer))
        return true;
    if (!replayer->sandbox.process)
        return false;
    g_autofree char *log = sandbox_log(&replayer->sandbox);
    return diag_error("%s: the program does not start in the sandbox\n%s", shown_as, log);
}

bool replay(struct replayer *replayer, const GByteArray *input, bool is_seed)
{
    g_autofree struct run_request *request = g_new(struct run_request, 1);
    request->milliseconds = is_seed ? replayer->seed_milliseconds : replayer->milliseconds;
    request->is_seed = is_seed;
    size_t size = MIN(input->len, LONGEST_INPUT);
    if (size)
        memcpy(request->input, input->data, size);
    bool ok = (replayer->sandbox.process || start(replayer)) &&
              sandbox_send(&replayer->sandbox, request, offsetof(struct run_request, input) + size) &&
              sandbox_receive(&replayer->sandbox, &replayer->report,
                              (int)replayer->milliseconds + PATIENCE_MILLISECONDS) == RECEIVED_REPORT;
    if (!ok)
        sandbox_stop(&replayer->sandbox);
    return ok;
}
