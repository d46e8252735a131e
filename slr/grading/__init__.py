"""`slr grade`: run a class's code and mark it. In reading order:

    questions/    the assignment, and the data that it is run on
    handed_in/    whose files are whose, and the code in them
    running/      the sandbox, and the harnesses that record each statement
    reading/      which of the numbers in a record is the student's answer
    choosing, scoring, solution     from answers to marks
    output/       the results folder, and what goes back to Canvas or Moodle
    review/       the page on which a person settles the open marks
    classroom, command, gradescope  all together

What is right, and which mistake was made, is decided in marking/diagnosis.py.
"""
