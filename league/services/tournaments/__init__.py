"""Running championships and brackets.

Their results are ordinary matches, which go through the ordinary services. Those meet this package in two places:
`checking`, before a result is accepted, and `reconciling`, at the end of every write.
"""
