"""What every folder uses: errors, hints, spelling, limits, checks, row labels and a progress line.

The mathematics here is arithmetic.py, which is the same on floats and on 60-digit decimals, and
tails.py, for p-values with every digit.
"""
