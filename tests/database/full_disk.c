/* Loaded into PostgreSQL, this makes its disk seem full while the file $FULL_DISK exists: files can be read
   and overwritten, but none can grow. Mounting a small real one would take privileges. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static int has_no_room(int file, off_t offset) {
    struct stat about;
    if (access(getenv("FULL_DISK"), F_OK) || fstat(file, &about) || offset < about.st_size) return 0;
    errno = ENOSPC;
    return 1;
}

#define NEXT(name) ((__typeof__(&name)) dlsym(RTLD_NEXT, #name))

ssize_t pwrite(int file, const void *bytes, size_t count, off_t offset) {
    return has_no_room(file, offset) ? -1 : NEXT(pwrite)(file, bytes, count, offset);
}

ssize_t pwritev(int file, const struct iovec *parts, int count, off_t offset) {
    return has_no_room(file, offset) ? -1 : NEXT(pwritev)(file, parts, count, offset);
}

int posix_fallocate(int file, off_t offset, off_t count) {
    return has_no_room(file, offset) ? ENOSPC : NEXT(posix_fallocate)(file, offset, count);
}
