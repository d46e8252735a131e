"""`slr conform` and `slr cases`: test another program against the oracle. In reading order:

the cases     tolerances, readings, arma → case → catalogue, nist → export
one answer    programs → conventions, degenerate → judging
why it failed imitation → causes
a whole run   scorecard → testing → commands
"""
