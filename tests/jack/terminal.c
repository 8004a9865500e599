// SPDX-License-Identifier: ISC
// Runs a command on a terminal of its own, as a terminal window and its shell would.
//   jack-terminal COMMAND...
// It prints the command's process id, and copies what the command shows to standard error. SIGUSR1
// types Ctrl-S or Ctrl-Q in turn, and SIGUSR2 closes the terminal. Its status is the command's.
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile sig_atomic_t asked;

static void note(int number) {
  asked = number;
}

/// The session's leader outlives the terminal, and passes no signal on.
static int lead(char **command) {
  const pid_t child = fork();
  if (child == 0) {
    execvp(command[0], command);
    return 127;
  }
  (void)signal(SIGHUP, SIG_IGN);
  dprintf(3, "%d\n", child);
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(int argc, char **argv) {
  int terminal = -1, status = 0;
  const pid_t leader =
      argc > 1 && dup2(STDOUT_FILENO, 3) == 3 ? forkpty(&terminal, NULL, NULL, NULL) : -1;
  if (leader <= 0)
    return leader < 0 ? 2 : lead(argv + 1);
  (void)signal(SIGUSR1, note);
  (void)signal(SIGUSR2, note);
  for (bool stopped = false; waitpid(leader, &status, WNOHANG) == 0;) {
    char shown[4096];
    const ssize_t size = poll(&(struct pollfd){terminal, POLLIN, 0}, 1, 20) > 0
                             ? read(terminal, shown, sizeof shown)
                             : 0;
    if (size > 0)
      (void)!write(STDERR_FILENO, shown, (size_t)size);
    const int number = asked;
    if (number == SIGUSR1)
      (void)!write(terminal, (stopped = !stopped) ? "\x13" : "\x11", 1);
    if (number == SIGUSR2 && close(terminal) == 0)
      terminal = -1;
    if (number) {
      asked = 0;
      dprintf(3, "done\n");
    }
  }
  return WEXITSTATUS(status);
}
