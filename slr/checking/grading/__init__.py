"""`slr grade`: run a class's code and mark it.

    assignment → datasets → submissions, sources → running (sandbox, runner.py, runner.R)
               → reading → marking → results or gradescope

What is right, and which mistake was made, is decided one level up, in `diagnosis`.
"""
