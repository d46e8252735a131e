"""The command line of `slr review`."""

import argparse
import signal
import threading
import time
import webbrowser
from pathlib import Path

from ...base.errors import InputError
from ...display.r_format import printable
from .desk import Desk
from .server import Server


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="slr review", description="Settle a class's open marks in the browser."
    )
    add = parser.add_argument
    add("out", type=Path, metavar="DIR", help="the results of slr grade")
    add("--roster", type=Path, metavar="FILE", help="a Canvas gradebook or Moodle worksheet")
    add("--port", type=int, default=0, metavar="N", help="to listen on; by default any free one")
    add("--no-browser", action="store_true", help="only print the address")
    add("--apply", action="store_true", help="no page: bring DIR up to date with decisions.csv")
    options = parser.parse_args(argv)
    if not 0 <= options.port <= 65535:
        raise InputError(f"--port is from 0 to 65535, not {options.port}.")
    desk = Desk(options.out, options.roster)
    desk.save()
    if not options.apply:
        serve(desk, options.port, not options.no_browser)
        desk.save()
    print(*map(printable, desk.notice.split("\n")), sep="\n")
    return 0


def serve(desk: Desk, port: int, opens_browser: bool) -> None:
    """Returns when the instructor stops it."""
    try:
        server = Server(desk, port)
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error}. Try another --port.") from None
    # A signal only leaves a note, so that it cannot cut a save short.
    stops: list[int] = []
    for name in {"SIGINT", "SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        signal.signal(signal.Signals[name], lambda number, frame: stops.append(number))
    with server:
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        print(server.address, "Open this address. Ctrl-C here stops slr.", sep="\n", flush=True)
        if opens_browser:  # some browsers do not return until they are closed
            once = f"http://{server.hosts[0]}{server.ticket}"
            threading.Thread(target=webbrowser.open, args=[once], daemon=True).start()
        while not stops:
            desk.save_if_paused()
            time.sleep(0.1)
        server.shutdown()
