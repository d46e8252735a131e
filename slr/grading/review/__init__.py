"""`slr review`: the page on which an instructor settles the marks of a class.

work.py      what is kept of each submission, to be shown
cases.py     one question across the class, and decisions on it
desk.py      the open results folder, whose other files follow the decisions
server.py    who may ask, and for what
page.js      the page, with page.html and page.css
command.py   the command line
"""
