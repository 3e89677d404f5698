"""Question answering by query-focused extractive summarisation.

"The paper" in this package is Chali, Hasan and Mojahid, "Complex Question Answering: Homogeneous or
Heterogeneous, Which Ensemble Is Better?" (2014).
"""
