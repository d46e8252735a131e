import os

from hypothesis import HealthCheck, Phase, settings

# The tests run in parallel, and numerical threads would only compete with them for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "slr",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    phases=set(Phase) - {Phase.explain},  # which traces every line, and takes minutes
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.filter_too_much],
)
settings.load_profile("slr")

# pytest -m hypothesis --hypothesis-profile=long draws afresh each time, and ten times as often.
settings.register_profile(
    "long", settings.get_profile("slr"), derandomize=False, max_examples=400, print_blob=True
)
