"""Run students' code: interpreters → sandbox (network) → records → machine → packages.

python_harness/ and r_harness/ run inside the sandbox, where there is no slr.
"""
