"""`slr.check`: judge one set of answers, and name the mistakes behind them.

Read working.py (a calculation in steps, for the test in hypotheses.py), mistakes.py and slips.py
(the steps done wrongly), rounding.py and placeholders.py, diagnosis.py (which mistake fits),
tutor.py (work done by hand), meanings.py (students' labels) and check.py.
"""
