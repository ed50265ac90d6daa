/* Finds what is installed beside the executable. */
#ifndef GIMLET_BASE_INSTALL_H
#define GIMLET_BASE_INSTALL_H

/* The absolute path of, say, "share/gimlet/templates" or "lib/gimlet/gcc-12/gimlet.so". The caller frees it.
 */
char *install_path(const char *relative);

#endif
