"""The results folder. slr's marks are in the record, and a person's are in decisions.csv.

Every other file is written from those two, so they always agree. In reading order:

record.py, decisions.py   the two stores, and a student's standing between them
gradebook.py, entering.py opening and saving the folder; adding a run's marks to it
results.py, upload.py     the words of the feedback and the summary; what goes back to a roster.py
edits.py, enrolment.py    what a person typed into grades.csv; which row is whose
earlier.py                folders from earlier releases
"""
