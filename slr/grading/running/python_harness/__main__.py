"""Starts the harness in the student's own process, where there is no slr to import it from."""

import importlib
import os
import sys

if __name__ == "__main__":
    sys.path.append(os.path.dirname(os.path.dirname(__file__)))
    importlib.import_module("python_harness.session").main()
