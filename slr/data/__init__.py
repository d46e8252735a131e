"""From what people hold to columns of numbers, times or categories.

columns.py reads lists, arrays and frames, with factors.py and times.py for those two kinds.
notation.py says how numbers and dates are written as text. csv_files.py reads a file, with
csv_options.py: csv_lines.py splits it, csv_layout.py finds its table, cells.py reads each column,
and csv_doubts.py finds what may not be data. frames.py holds what it returns. time_columns.py picks
out the columns that may say when each row is.
"""
