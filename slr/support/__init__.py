"""The machinery: input, formulas, tables and printing. It imports none of the mathematics."""
