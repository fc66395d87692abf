"""The embedded model's process. It reads one line of options, prints its address, and lives until its input closes.

It is run as a script and imports nothing of citewalk's, so that it starts fast from any working folder.
"""

import json
import os
import sys
import threading


def _end_with_parent() -> None:
    sys.stdin.buffer.read()  # Returns when the parent closes the pipe or dies, however it dies.
    os._exit(0)


def main() -> None:
    options = json.loads(sys.stdin.buffer.readline())
    threading.Thread(target=_end_with_parent, daemon=True).start()

    # By default its threads spin while they wait, which is several times slower once another program wants a core.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    import xllamacpp

    server = xllamacpp.CommonParams()
    server.model.path = options["path"]
    server.n_ctx = options["window"]
    server.cpuparams.n_threads = server.cpuparams_batch.n_threads = options["threads"]
    server.hostnames = ["127.0.0.1"]
    server.api_keys = [options["key"]]
    server.offline = True
    server.ui = server.endpoint_slots = False
    server.cache_ram_mib = 256
    server.verbosity = 1  # Errors only.
    running = xllamacpp.Server(server)
    print(running.listening_address, flush=True)
    threading.Event().wait()


if __name__ == "__main__":
    main()
