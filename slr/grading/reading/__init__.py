"""Find a student's answers in the record of a run, by their values. In reading order:

sightings.py      every number that was shown or named, with printed_text.py for sentences
subject.py        the question: its true values, and how well a name fits each
offers.py         the sightings that have the shape of one quantity
evidence.py       is an offer right, was it calculated, and could it be luck?
contests.py       the candidates and rivals that may contest a right value
answers.py        which is the answer, or why a person must decide
accounts.py       what went wrong, told from the student's own models and errors
"""
