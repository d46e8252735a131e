"""From a formula's text and the data to X and y, which the chapters take as given.

    text ─syntax.py─▶ tree ─terms.py─▶ terms ─expressions.py─▶ variables ─design.py─▶ X, y

scope.py reads the columns, functions.py has what a formula may call, and rows.py chooses and
weights the rows. After a fit, new_rows.py reads new rows and their weights, and predictors.py finds
how X moves when one predictor does. clusters.py reads each row's cluster, and source.py reaches the
columns that the formula did not use.
"""
