"""Runs a command, and prints its seconds and its peak memory in bytes as the last line of standard error.

Linux charges a child with the memory of the process that spawned it, so a small process has to do that.
"""

import os
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    try:
        _, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
    except OSError as error:
        sys.exit(f"{error}\n0 0")
    seconds = time.perf_counter() - start
    print(f"\n{seconds} {usage.ru_maxrss * (1 if sys.platform == 'darwin' else 1024)}", file=sys.stderr)
    sys.exit(os.waitstatus_to_exitcode(status))
