"""Runs one Python submission and records what it does. It imports nothing from slr.

    session      the grader's requests, and the time limits
    statements   from cells of code to top-level statements, and the names in them
    calling      the function or method that a task names
    recording    what one statement shows and assigns
    values       objects as plain values; models does the same for fitted models
    folder       the working folder, and the paths that lead to the course's files
    libraries    stand-ins for packages, and additions to those that are imported

r_harness/ has the same parts, and markdown.R. docs/architecture.md describes requests and records.
"""
