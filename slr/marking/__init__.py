"""`slr.check`: judge one set of answers, and name the mistakes behind them.

Read working.py (a calculation in steps), mistakes.py (the steps done wrongly), rounding.py and
placeholders.py, diagnosis.py (which mistake fits), hand_slips.py and tutor.py (work done on paper),
meanings.py (students' labels) and check.py.
"""
