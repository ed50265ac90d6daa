/* Each takes the arguments from its own name on, and returns the exit status. */
#ifndef GIMLET_CLI_COMMANDS_H
#define GIMLET_CLI_COMMANDS_H

int command_throws(int argc, char **argv);
int command_net(int argc, char **argv);
int command_recover(int argc, char **argv);
int command_allocs(int argc, char **argv);
int command_extract(int argc, char **argv);
int command_show(int argc, char **argv);
int command_wrap(int argc, char **argv);

#endif
