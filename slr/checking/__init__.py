"""Checking the work of others: the oracle, conformance runs and grading."""
