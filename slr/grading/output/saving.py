"""Write several files so that an interruption leaves all of them old or all of them new."""

import os
import signal
import tempfile
import threading
from pathlib import Path


def save_together(folder: Path, files: dict[Path, bytes | None]) -> None:
    """Write everything to one side in `folder`, then move it into place. None deletes a file."""
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as staging:
        for i, (path, content) in enumerate(files.items()):
            if content is not None:
                with open(Path(staging, str(i)), "wb") as file:
                    file.write(content)
                    if path.parent == folder:  # the rest can be written again
                        file.flush()
                        os.fsync(file.fileno())
                if path.is_file():  # grades may have been kept from other readers
                    Path(staging, str(i)).chmod(path.stat().st_mode)
        stops = [stop for stop in signal.Signals if stop.name in ("SIGINT", "SIGTERM", "SIGHUP")]
        main = threading.current_thread() is threading.main_thread()  # only it can set handlers
        handlers = {stop: signal.signal(stop, signal.SIG_IGN) for stop in stops if main}
        try:
            for i, (path, content) in enumerate(files.items()):
                if content is None:
                    path.unlink()
                else:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    os.replace(Path(staging, str(i)), path)
        finally:
            for stop, handler in handlers.items():
                signal.signal(stop, handler)
