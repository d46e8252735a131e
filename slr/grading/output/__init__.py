"""The results folder. slr's marks are in the record, and a person's are in decisions.csv.

Every other file is written from those two, so they always agree. In reading order:

record.py, decisions.py    the two stores, and a student's standing between them
gradebook.py, entering.py  opening and saving the folder; adding a run's marks to it
grades.py, results.py      grades.csv, and what a person typed there; the feedback and the summary
roster.py, enrolment.py    what goes back to Canvas or Moodle; which row is whose
earlier.py, sheet.py       folders from earlier releases; tables that a spreadsheet may have saved
"""
