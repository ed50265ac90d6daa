#include "confirm/run/filter.h"

#include <errno.h>
#include <glib.h>
#include <seccomp.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define REFUSE SCMP_ACT_ERRNO(EAFNOSUPPORT)

enum { SOCKET_TYPE_MASK = 0xf };

static bool refuse_if(scmp_filter_ctx filter, int call, struct scmp_arg_cmp condition)
{
    return seccomp_rule_add_array(filter, REFUSE, call, 1, &condition) == 0;
}

/* Only IP sockets stay within the network namespace: a Unix one can be connected through a read-only mount.
 * So can one of a pair, if it is for datagrams. */
static bool refuse_sockets(scmp_filter_ctx filter)
{
    bool ok = refuse_if(filter, SCMP_SYS(socket), SCMP_A0(SCMP_CMP_GT, AF_INET6, 0));
    for (scmp_datum_t family = 0; family < AF_INET6; family++)
        ok &= family == AF_INET || refuse_if(filter, SCMP_SYS(socket), SCMP_A0(SCMP_CMP_EQ, family, 0));
    for (scmp_datum_t type = 0; type <= SOCKET_TYPE_MASK; type++)
        ok &= type == SOCK_STREAM || type == SOCK_SEQPACKET ||
              refuse_if(filter, SCMP_SYS(socketpair), SCMP_A1(SCMP_CMP_MASKED_EQ, SOCKET_TYPE_MASK, type));
    return ok;
}

int system_call_filter(void)
{
    /* A ring makes sockets without the system call, and the session's keys are in no namespace. */
    static const int refused[] = {SCMP_SYS(io_uring_setup), SCMP_SYS(keyctl), SCMP_SYS(add_key),
                                  SCMP_SYS(request_key)};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (!filter)
        return -1;
    bool ok = refuse_sockets(filter);
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++)
        ok &= seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), refused[i], 0) == 0;
    int file = ok ? memfd_create("filter", MFD_CLOEXEC) : -1;
    if (file >= 0 && (seccomp_export_bpf(filter, file) != 0 || lseek(file, 0, SEEK_SET) != 0)) {
        close(file);
        file = -1;
    }
    seccomp_release(filter);
    return file;
}
