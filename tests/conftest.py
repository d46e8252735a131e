import os

from hypothesis import HealthCheck, settings

# The tests run in parallel, and numerical threads would only compete with them for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "slr",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("slr")
