"""Results as R prints them. No statistics are computed here.

r_format.py turns numbers into text, tables.py gives them labels, ends.py shortens a long table,
and printing.py lays out each result.
"""
